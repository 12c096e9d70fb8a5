package mpi;

/** The C functions for the attributes of each kind of object. */
enum AttributeCalls {
  COMM("MPI_Comm_"),
  TYPE("MPI_Type_"),
  WIN("MPI_Win_");

  private final String prefix;

  AttributeCalls(String prefix) {
    this.prefix = prefix;
  }

  String name(String verb) {
    return prefix + verb;
  }

  int createKey() throws MPIException {
    try (Call call = Call.begin(name("create_keyval"))) {
      Library.requireRunning(call.function());
      long key = call.slot();
      call.finish(create(key));
      return call.intAt(key);
    }
  }

  void freeKey(int keyval) throws MPIException {
    try (Call call = Call.begin(name("free_keyval"))) {
      Library.requireRunning(call.function());
      call.finish(free(call.arrays.ints("keyval", new int[] {keyval}, 1)));
    }
  }

  int set(long object, int keyval) {
    if (this == COMM) {
      return Native.MPI_Comm_set_attr(object, keyval, 0);
    }
    return this == TYPE ? Native.MPI_Type_set_attr(object, keyval, 0)
                        : Native.MPI_Win_set_attr(object, keyval, 0);
  }

  int get(long object, int keyval, long value, long flag) {
    if (this == COMM) {
      return Native.MPI_Comm_get_attr(object, keyval, value, flag);
    }
    return this == TYPE ? Native.MPI_Type_get_attr(object, keyval, value, flag)
                        : Native.MPI_Win_get_attr(object, keyval, value, flag);
  }

  int delete(long object, int keyval) {
    if (this == COMM) {
      return Native.MPI_Comm_delete_attr(object, keyval);
    }
    return this == TYPE ? Native.MPI_Type_delete_attr(object, keyval)
                        : Native.MPI_Win_delete_attr(object, keyval);
  }

  private int create(long key) {
    if (this == COMM) {
      return Native.MPI_Comm_create_keyval(Abi.MPI_COMM_DUP_FN, 0, key, 0);
    }
    return this == TYPE ? Native.MPI_Type_create_keyval(Abi.MPI_TYPE_DUP_FN, 0, key, 0)
                        : Native.MPI_Win_create_keyval(Abi.MPI_WIN_DUP_FN, 0, key, 0);
  }

  private int free(long key) {
    if (this == COMM) {
      return Native.MPI_Comm_free_keyval(key);
    }
    return this == TYPE ? Native.MPI_Type_free_keyval(key) : Native.MPI_Win_free_keyval(key);
  }
}
