package mpi;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The space for buffered sends. The user's array could move, so native memory stands in. */
final class SendBuffer {
  /** The buffers of communicators and sessions. */
  private static final Map<Handle, Object> OWNED = new ConcurrentHashMap<>();

  private static byte[] given;
  private static ByteBuffer memory;
  private static boolean isAutomatic;

  private SendBuffer() {}

  /** Open MPI lets small buffered sends through with no buffer, and programs rely on that. */
  @Before("Bsend")
  static synchronized void provide() throws MPIException {
    if (memory == null && !isAutomatic) {
      MPI.attachSpace(Abi.MPI_BUFFER_AUTOMATIC, 0);
      isAutomatic = true;
    }
  }

  static synchronized void attach(byte[] array) throws MPIException {
    ByteBuffer space = MPI.newByteBuffer(Arguments.length("MPI_Buffer_attach", "buffer", array));
    if (isAutomatic) {
      detach();
    }
    MPI.attachSpace(Addresses.of(space), array.length);
    given = array;
    memory = space;
  }

  static synchronized byte[] detach() throws MPIException {
    Library.requireRunning("MPI_Buffer_detach");
    if (memory != null || isAutomatic) {
      MPI.detachSpace();
    }
    byte[] array = given;
    given = null;
    memory = null;
    isAutomatic = false;
    return array;
  }

  @After({"Comm_attach_buffer", "Session_attach_buffer"})
  static void keep(Handle self, Object buffer) {
    OWNED.put(self, buffer == null ? self : buffer);
  }

  @After({"*_detach_buffer", "Comm_free", "Comm_disconnect", "Session_finalize"})
  static void drop(Handle self) {
    OWNED.remove(self);
  }
}
