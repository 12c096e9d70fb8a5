package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Start-up, constants, and buffers. */
public final class MPI {
  /** Open MPI's class for exhausted resources, which is {@link #ERR_NO_MEM} here. */
  public static final int ERR_SYSRESOURCE = MPI.ERR_NO_MEM;

  /** Makes an object with no state: every member is static. */
  public MPI() {}

  /**
   * @param args the program's arguments
   * @return the same arguments, since the launcher adds none
   */
  @Binds("Init")
  public static String[] Init(String[] args) throws MPIException {
    start();
    return args;
  }

  /**
   * @param args the program's arguments
   * @return the level that the library gives
   */
  @Binds("Init_thread")
  public static int InitThread(String[] args, int required) throws MPIException {
    return startThreads(required);
  }

  /** Every rank must call it. */
  @Binds("Finalize")
  public static void Finalize() throws MPIException {
    Library.requireRunning("MPI_Finalize");
    Cleanup.last(MPI::end);
  }

  /** @param buffer an array of the size wanted. The library uses native memory in its place. */
  @Binds("Buffer_attach")
  public static void attachBuffer(byte[] buffer) throws MPIException {
    SendBuffer.attach(buffer);
  }

  /** @return the array that was attached, or null */
  @Binds("Buffer_detach")
  public static byte[] detachBuffer() throws MPIException {
    return SendBuffer.detach();
  }

  /** @param data ignored */
  @Binds("Pcontrol")
  public static void pControl(int level, Object data) {
    Native.MPI_Pcontrol(level);
  }

  /**
   * Gives the displacement at which a dynamic window reaches an attached buffer.
   *
   * @param buffer a direct buffer or a native segment
   * @return the address of its first element
   * @throws MPIException if the buffer is null or not direct
   */
  @Overload("Buffer buffer")
  public static long getAddress(Object buffer) throws MPIException {
    Library.requireRunning("MPI_Get_address");
    return Region.lent("MPI_Get_address", buffer, false).start();
  }

  // The generator adds its members here.
}
