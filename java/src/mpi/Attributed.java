package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** An object with attributes. The library checks the keys, and the values stay in Java. */
abstract class Attributed extends Handle {
  private final Map<Integer, Object> attributes = new ConcurrentHashMap<>(0);

  Attributed(long value, long nullValue, int errorClass) {
    super(value, nullValue, errorClass);
  }

  /** {@code value} is the library's, which matters only for a predefined key. */
  final Object attribute(int keyval, long value) {
    if (keyval == MPI.WIN_BASE) {
      return value;
    }
    if (keyval == MPI.WIN_SIZE) {
      long bytes = Call.longsAt(value, 1)[0];
      return bytes == (int) bytes ? (Object) (int) bytes : (Object) bytes;
    }
    boolean isPredefined = (keyval >= MPI.TAG_UB && keyval <= MPI.UNIVERSE_SIZE)
        || (keyval >= MPI.WIN_BASE && keyval <= MPI.WIN_MODEL);
    return isPredefined ? (Object) Call.intsAt(value, 1)[0] : attributes.get(keyval);
  }

  @After("*_set_attr")
  final void remember(int keyval, Object attributeVal) {
    attributes.compute(keyval, (key, old) -> attributeVal);
  }

  @After("*_delete_attr")
  final void forget(int keyval) {
    attributes.remove(keyval);
  }

  @After({"Comm_dup*", "Comm_idup*"})
  final void copyAttributesTo(Attributed newcomm) {
    newcomm.attributes.putAll(attributes);
  }

  final long live(String function) throws MPIException {
    Library.requireRunning(function);
    return Handle.of(function, "the object", this);
  }
}
