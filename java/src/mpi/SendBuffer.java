package mpi;

import java.nio.ByteBuffer;

/** The space for buffered sends. The user's array could move, so native memory stands in. */
final class SendBuffer {
  private static byte[] given;
  private static ByteBuffer memory;
  private static boolean isAutomatic;

  private SendBuffer() {}

  /** Open MPI lets small buffered sends through with no buffer, and programs rely on that. */
  static synchronized void provide() throws MPIException {
    if (memory == null && !isAutomatic) {
      MPIException.check(
          "MPI_Buffer_attach", Native.MPI_Buffer_attach(Abi.MPI_BUFFER_AUTOMATIC, 0));
      isAutomatic = true;
    }
  }

  static synchronized void attach(byte[] array) throws MPIException {
    String function = "MPI_Buffer_attach";
    Library.requireRunning(function);
    ByteBuffer space = MPI.newByteBuffer(Arguments.length(function, "buffer", array));
    if (isAutomatic) {
      detach();
    }
    MPIException.check(function, Native.MPI_Buffer_attach(Addresses.of(space), array.length));
    given = array;
    memory = space;
  }

  static synchronized byte[] detach() throws MPIException {
    Library.requireRunning("MPI_Buffer_detach");
    if (memory == null && !isAutomatic) {
      return null;
    }
    try (Call call = Call.begin("MPI_Buffer_detach")) {
      call.finish(Native.MPI_Buffer_detach(call.slot(), call.slot()));
    }
    byte[] array = given;
    given = null;
    memory = null;
    isAutomatic = false;
    return array;
  }
}
