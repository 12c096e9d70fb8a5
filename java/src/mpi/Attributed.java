package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** An object with attributes. The library checks the keys, and the values stay in Java. */
abstract class Attributed extends Handle {
  private final Map<Integer, Object> attributes = new ConcurrentHashMap<>(0);

  Attributed(long value, long nullValue, int errorClass) {
    super(value, nullValue, errorClass);
  }

  abstract AttributeCalls attributeCalls();

  /** Converts the C value of a predefined key. */
  Object predefinedAttribute(int keyval, long value) {
    return Call.intsAt(value, 1)[0];
  }

  /**
   * Attaches a value. Duplicates of this object share it.
   *
   * @param keyval a key from {@code createKeyval}
   * @param value any object
   * @throws MPIException if the key is unfit, or the call returns an error
   */
  public void setAttr(int keyval, Object value) throws MPIException {
    String function = attributeCalls().name("set_attr");
    MPIException.check(function, attributeCalls().set(live(function), keyval));
    if (value == null) {
      attributes.remove(keyval);
    } else {
      attributes.put(keyval, value);
    }
  }

  /**
   * Reads an attribute.
   *
   * @param keyval a key from {@code createKeyval}, or a constant such as {@link MPI#TAG_UB}
   * @return the value, or null if there is none. A predefined key gives an {@code Integer}, but an
   *     address, or a size that does not fit, is a {@code Long}. Sizes are in bytes.
   * @throws MPIException if the key is unfit, or the call returns an error
   */
  public Object getAttr(int keyval) throws MPIException {
    try (Call call = Call.begin(attributeCalls().name("get_attr"))) {
      long value = call.slot();
      long flag = call.slot();
      call.finish(attributeCalls().get(live(call.function()), keyval, value, flag));
      if (!call.booleanAt(flag)) {
        return null;
      }
      boolean isPredefined = (keyval >= MPI.TAG_UB && keyval <= MPI.UNIVERSE_SIZE)
          || (keyval >= MPI.WIN_BASE && keyval <= MPI.WIN_MODEL);
      return isPredefined ? predefinedAttribute(keyval, call.longAt(value))
                          : attributes.get(keyval);
    }
  }

  /**
   * Removes an attribute.
   *
   * @param keyval a key from {@code createKeyval}
   * @throws MPIException if the key is unfit, or the call returns an error
   */
  public void deleteAttr(int keyval) throws MPIException {
    String function = attributeCalls().name("delete_attr");
    MPIException.check(function, attributeCalls().delete(live(function), keyval));
    attributes.remove(keyval);
  }

  final void copyAttributesTo(Attributed duplicate) {
    duplicate.attributes.putAll(attributes);
  }

  final long live(String function) throws MPIException {
    Library.requireRunning(function);
    return Handle.of(function, "the object", this);
  }
}
