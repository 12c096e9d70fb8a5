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
   * Starts MPI.
   *
   * @param args the program's arguments
   * @return the same arguments, since the launcher adds none
   * @throws MPIException if MPI was already started, or the call returns an error
   */
  public static String[] Init(String[] args) throws MPIException {
    start();
    return args;
  }

  /**
   * Starts MPI for use from several threads.
   *
   * @param args the program's arguments
   * @param required a level such as {@link #THREAD_MULTIPLE}
   * @return the level that the library gives
   * @throws MPIException if MPI was already started, or the call returns an error
   */
  public static int InitThread(String[] args, int required) throws MPIException {
    return startThreads(required);
  }

  /**
   * Ends MPI. Every rank must call it.
   *
   * @throws MPIException if MPI is not running, or the call returns an error
   */
  public static void Finalize() throws MPIException {
    Library.requireRunning("MPI_Finalize");
    Cleanup.last(MPI::end);
  }

  /**
   * Gives buffered sends their space.
   *
   * @param buffer an array of the size wanted. The library uses native memory in its place.
   * @throws MPIException if there already is a buffer, or the call returns an error
   */
  public static void attachBuffer(byte[] buffer) throws MPIException {
    SendBuffer.attach(buffer);
  }

  /**
   * Waits until buffered sends have left, and takes their space back.
   *
   * @return the array that was attached, or null
   * @throws MPIException if the call returns an error
   */
  public static byte[] detachBuffer() throws MPIException {
    return SendBuffer.detach();
  }

  /**
   * Passes a level to a profiling library.
   *
   * @param level 0 asks it to stop, and 1 to go on
   * @param data ignored
   */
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
