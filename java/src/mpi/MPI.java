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
  /** All the ranks of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm(Abi.MPI_COMM_WORLD);

  /** This rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm(Abi.MPI_COMM_SELF);

  /** The group of no ranks. */
  public static final Group GROUP_EMPTY = new Group(Abi.MPI_GROUP_EMPTY);

  /** A request that is always complete. */
  public static final Request REQUEST_NULL = new Request(Abi.MPI_REQUEST_NULL);

  /** No hints. */
  public static final Info INFO_NULL = new Info(Abi.MPI_INFO_NULL);

  /** How the job was started. */
  public static final Info INFO_ENV = new Info(Abi.MPI_INFO_ENV);

  /** The default: the library prints the error and ends the job. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(Abi.MPI_ERRORS_ARE_FATAL);

  /** The library prints the error and aborts the object's ranks. */
  public static final Errhandler ERRORS_ABORT = new Errhandler(Abi.MPI_ERRORS_ABORT);

  /** The call throws {@link MPIException}. */
  public static final Errhandler ERRORS_RETURN = new Errhandler(Abi.MPI_ERRORS_RETURN);

  /** No type, for an argument that the call ignores. */
  public static final Datatype DATATYPE_NULL = Datatype.none();

  /** Java's {@code byte}. */
  public static final Datatype BYTE = new Datatype(Abi.MPI_INT8_T, Element.BYTE);

  /** Java's {@code char}. */
  public static final Datatype CHAR = new Datatype(Abi.MPI_UINT16_T, Element.CHAR);

  /** Java's {@code short}. */
  public static final Datatype SHORT = new Datatype(Abi.MPI_SHORT, Element.SHORT);

  /** Java's {@code boolean}. */
  public static final Datatype BOOLEAN = new Datatype(Abi.MPI_C_BOOL, Element.BOOLEAN);

  /** Java's {@code int}. */
  public static final Datatype INT = new Datatype(Abi.MPI_INT, Element.INT);

  /** Java's {@code long}. */
  public static final Datatype LONG = new Datatype(Abi.MPI_INT64_T, Element.LONG);

  /** Java's {@code float}. */
  public static final Datatype FLOAT = new Datatype(Abi.MPI_FLOAT, Element.FLOAT);

  /** Java's {@code double}. */
  public static final Datatype DOUBLE = new Datatype(Abi.MPI_DOUBLE, Element.DOUBLE);

  /** The bytes that {@link Comm#pack} makes. */
  public static final Datatype PACKED = new Datatype(Abi.MPI_PACKED, Element.BYTE);

  /** See {@link FloatComplex}. */
  public static final Datatype FLOAT_COMPLEX =
      Datatype.complex(Abi.MPI_C_FLOAT_COMPLEX, Element.FLOAT);

  /** See {@link DoubleComplex}. */
  public static final Datatype DOUBLE_COMPLEX =
      Datatype.complex(Abi.MPI_C_DOUBLE_COMPLEX, Element.DOUBLE);

  /** See {@link Int2}. */
  public static final Datatype INT2 = Datatype.pair(Abi.MPI_2INT, Element.INT);

  /** See {@link ShortInt}. */
  public static final Datatype SHORT_INT = Datatype.pair(Abi.MPI_SHORT_INT, Element.SHORT);

  /** See {@link LongInt}. */
  public static final Datatype LONG_INT = Datatype.pair(Abi.MPI_LONG_INT, Element.LONG);

  /** See {@link FloatInt}. */
  public static final Datatype FLOAT_INT = Datatype.pair(Abi.MPI_FLOAT_INT, Element.FLOAT);

  /** See {@link DoubleInt}. */
  public static final Datatype DOUBLE_INT = Datatype.pair(Abi.MPI_DOUBLE_INT, Element.DOUBLE);

  /** Reads and writes items of {@link #INT2}. */
  public static final Int2 int2 = new Int2();

  /** Reads and writes items of {@link #SHORT_INT}. */
  public static final ShortInt shortInt = new ShortInt();

  /** Reads and writes items of {@link #LONG_INT}. */
  public static final LongInt longInt = new LongInt();

  /** Reads and writes items of {@link #FLOAT_INT}. */
  public static final FloatInt floatInt = new FloatInt();

  /** Reads and writes items of {@link #DOUBLE_INT}. */
  public static final DoubleInt doubleInt = new DoubleInt();

  /** The larger value. */
  public static final Op MAX = new Op(Abi.MPI_MAX);

  /** The smaller value. */
  public static final Op MIN = new Op(Abi.MPI_MIN);

  /** The sum. */
  public static final Op SUM = new Op(Abi.MPI_SUM);

  /** The product. */
  public static final Op PROD = new Op(Abi.MPI_PROD);

  /** Logical and. */
  public static final Op LAND = new Op(Abi.MPI_LAND);

  /** Bitwise and. */
  public static final Op BAND = new Op(Abi.MPI_BAND);

  /** Logical or. */
  public static final Op LOR = new Op(Abi.MPI_LOR);

  /** Bitwise or. */
  public static final Op BOR = new Op(Abi.MPI_BOR);

  /** Logical exclusive or. */
  public static final Op LXOR = new Op(Abi.MPI_LXOR);

  /** Bitwise exclusive or. */
  public static final Op BXOR = new Op(Abi.MPI_BXOR);

  /** The pair with the smaller value. */
  public static final Op MINLOC = new Op(Abi.MPI_MINLOC);

  /** The pair with the larger value. */
  public static final Op MAXLOC = new Op(Abi.MPI_MAXLOC);

  /** For accumulates: the origin's value. */
  public static final Op REPLACE = new Op(Abi.MPI_REPLACE);

  /** For fetching accumulates: the target's value, unchanged. */
  public static final Op NO_OP = new Op(Abi.MPI_NO_OP);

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
    Library.requireUnstarted("MPI_Init");
    MPIException.check("MPI_Init", Native.MPI_Init(0, 0));
    Library.markStarted();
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
    Library.requireUnstarted("MPI_Init_thread");
    try (Call call = Call.begin("MPI_Init_thread")) {
      long provided = call.slot();
      call.finish(Native.MPI_Init_thread(0, 0, required, provided));
      Library.markStarted();
      return call.intAt(provided);
    }
  }

  /**
   * Ends MPI. Every rank must call it.
   *
   * @throws MPIException if MPI is not running, or the call returns an error
   */
  public static void Finalize() throws MPIException {
    Library.requireRunning("MPI_Finalize");
    Cleanup.last(() -> {
      PendingRequests.freeAbandoned();
      Reduction.freeAll();
      MPIException.check("MPI_Finalize", Native.MPI_Finalize());
      Library.markFinalized();
    });
  }

  /** {@return the version of the standard that the library implements} */
  public static Version getVersion() {
    try {
      return standardVersion();
    } catch (MPIException failure) {
      throw Arguments.unchecked(failure);
    }
  }

  /** {@return the name and version of the library} */
  public static String getLibVersion() {
    try {
      return libraryVersion();
    } catch (MPIException failure) {
      throw Arguments.unchecked(failure);
    }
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
   * @param buffer a direct buffer
   * @return the address of its first element
   * @throws MPIException if the buffer is null or not direct
   */
  public static long getAddress(Buffer buffer) throws MPIException {
    Library.requireRunning("MPI_Get_address");
    return BufferPool.exposed(Buffers.whole("MPI_Get_address", "buffer", buffer, false));
  }

  // The generator adds its members here.
}
