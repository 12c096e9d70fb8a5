package mpi;

/** An object that stands for a handle of the C library. */
abstract class Handle {
  private final long nullValue;
  private final int errorClass;
  private long value;
  private boolean isUsable;

  Handle(long value, long nullValue, int errorClass) {
    this.nullValue = nullValue;
    this.errorClass = errorClass;
    update(value);
  }

  /** {@return whether this is a null handle, as it is once freed} */
  public boolean isNull() {
    return value == nullValue;
  }

  final long value() {
    return value;
  }

  /** Takes the value that a call left in the handle. */
  final void update(long newValue) {
    value = newValue;
    isUsable = newValue != nullValue;
  }

  /** Lets a constant such as {@code INFO_NULL} through to the library, unlike a freed handle. */
  static <T extends Handle> T passable(T constant) {
    ((Handle) constant).isUsable = true;
    return constant;
  }

  static long of(String function, String parameter, Handle handle) throws MPIException {
    if (handle == null || !handle.isUsable) {
      throw unusable(function, parameter, handle);
    }
    return handle.value;
  }

  /** For an argument that some ranks do not use. */
  static long orElse(Handle handle, long nullValue) {
    return handle == null ? nullValue : handle.value;
  }

  private static MPIException unusable(String function, String parameter, Handle handle) {
    return handle == null
        ? Arguments.isNull(function, parameter)
        : MPIException.of(handle.errorClass, function,
            parameter + " was freed, or is a null " + handle.getClass().getSimpleName());
  }
}
