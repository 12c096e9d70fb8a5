package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * The native memory that holds one call's arguments and results, and the buffers that the call
 * keeps alive. A thread reuses its frame, so a call with small arguments allocates nothing here.
 */
final class Call implements AutoCloseable {
  /** The start of the frame is for single results, of which no function has many. */
  private static final int SLOT_BYTES = 256;

  private static final int FRAME_BYTES = 16384;
  private static final int ALIGNMENT = 16;
  private static final ThreadLocal<Call> OF_THREAD = new ThreadLocal<>();

  final ArrayWriter arrays = new ArrayWriter(this, false);
  final ArrayWriter lastingArrays = new ArrayWriter(this, true);

  private final ByteBuffer frame =
      ByteBuffer.allocateDirect(FRAME_BYTES).order(ByteOrder.nativeOrder());
  private final long base = Addresses.of(frame);
  private final List<Buffer> buffers = new ArrayList<>();
  private final List<StagedArray> staged = new ArrayList<>();
  private final List<Long> allocations = new ArrayList<>();

  /** Null while the frame is idle. */
  private String function;

  /** For a call made during this one, as by a user's reduction. */
  private Call inner;

  private int slotsEnd;
  private int memoryEnd;
  private Reduction reduction;

  private Call() {}

  static Call begin(String function) {
    Call call = OF_THREAD.get();
    if (call == null) {
      call = new Call();
      OF_THREAD.set(call);
    }
    while (call.function != null) {
      if (call.inner == null) {
        call.inner = new Call();
      }
      call = call.inner;
    }
    call.function = function;
    call.slotsEnd = 0;
    call.memoryEnd = SLOT_BYTES;
    return call;
  }

  String function() {
    return function;
  }

  /** Room for one result of up to 8 bytes. */
  long slot() {
    return holding(0);
  }

  long holding(long value) {
    frame.putLong(slotsEnd, value);
    slotsEnd += Long.BYTES;
    return base + slotsEnd - Long.BYTES;
  }

  int intAt(long slot) {
    return frame.getInt((int) (slot - base));
  }

  long longAt(long slot) {
    return frame.getLong((int) (slot - base));
  }

  boolean booleanAt(long slot) {
    return intAt(slot) != 0;
  }

  long statusSlot() {
    long address = slot();
    for (int i = Long.BYTES; i < Status.BYTES; i += Long.BYTES) {
      slot();
    }
    return address;
  }

  long status(Status status) {
    long address = statusSlot();
    status.store(frame, (int) (address - base));
    return address;
  }

  Status statusAt(long slot) {
    Status status = new Status();
    status.load(this, slot);
    return status;
  }

  /** Uninitialised memory that lasts until the call is closed. */
  long memory(long bytes) {
    if (bytes <= FRAME_BYTES - memoryEnd) {
      long address = base + memoryEnd;
      memoryEnd += ((int) bytes + ALIGNMENT - 1) & -ALIGNMENT;
      return address;
    }
    long address = Native.malloc(bytes);
    if (address == 0) {
      throw new OutOfMemoryError(function + " found no room to copy " + bytes + " bytes");
    }
    allocations.add(address);
    return address;
  }

  /** Zeroed memory that lasts until the call's request completes. */
  long lastingMemory(long bytes) {
    ByteBuffer memory = ByteBuffer.allocateDirect(Math.toIntExact(bytes));
    buffers.add(memory);
    return Addresses.of(memory);
  }

  long lastingSlot() {
    return lastingMemory(Long.BYTES);
  }

  long zeroedInts(long count) {
    long address = memory(count * Integer.BYTES);
    Native.memset(address, 0, count * Integer.BYTES);
    return address;
  }

  static int[] intsAt(long address, int count) {
    int[] values = new int[count];
    Element.INT.store(values, 0, count, address);
    return values;
  }

  static long peekLong(long address) {
    long[] value = new long[1];
    Element.LONG.store(value, 0, 1, address);
    return value[0];
  }

  long string(String parameter, String text) throws MPIException {
    if (text == null) {
      throw Arguments.isNull(function, parameter);
    }
    if (text.indexOf(0) >= 0) {
      throw MPIException.of(
          MPI.ERR_ARG, function, parameter + " has a NUL character at index " + text.indexOf(0));
    }
    byte[] bytes = (text + '\0').getBytes(StandardCharsets.UTF_8);
    long address = memory(bytes.length);
    Element.BYTE.load(bytes, 0, bytes.length, address);
    return address;
  }

  static String stringAt(long address, int capacity) {
    byte[] bytes = new byte[capacity];
    Element.BYTE.store(bytes, 0, capacity, address);
    int length = 0;
    while (length < capacity && bytes[length] != 0) {
      length++;
    }
    return new String(bytes, 0, length, StandardCharsets.UTF_8);
  }

  /** The data of a blocking call: an array, or a buffer of any kind. */
  long buffer(String parameter, Object data, Access access, Span span) throws MPIException {
    if (data == null || data == Buffers.IN_PLACE || data instanceof Buffer b && b.isDirect()) {
      return directBuffer(parameter, (Buffer) data, access, span);
    }
    if (span.isEmpty()) {
      return 0;
    }
    StagedArray array = StagedArray.of(this, parameter, data, access, span);
    staged.add(array);
    return array.address();
  }

  long directBuffer(String parameter, Buffer data, Access access, Span span) throws MPIException {
    if (data == Buffers.IN_PLACE) {
      return Abi.MPI_IN_PLACE;
    }
    if (!span.isEmpty()) {
      buffers.add(data);
    }
    return Buffers.direct(
        function, parameter, data, access != Access.READ, span.low(), span.high());
  }

  long op(Op op, Datatype type) throws MPIException {
    if (op == null || op.function() == null) {
      return Handle.of(function, "op", op);
    }
    Handle.of(function, "datatype", type);
    reduction = Reduction.begin(function, op, type);
    return reduction.handle();
  }

  void finish(int code) throws MPIException {
    finish(code, 0);
  }

  /** Throws the call's error, or else copies its results to the arrays that were staged. */
  void finish(int code, long status) throws MPIException {
    MPIException.check(function, code);
    for (int i = 0; i < staged.size(); i++) {
      staged.get(i).copyBack(this, status);
    }
  }

  /** Makes a request the keeper of all that its operation still uses. */
  <T extends Request> T handOver(T request) {
    if (request.value() != Request.COMPLETED) {
      request.hold(buffers.toArray(), reduction);
      reduction = null;
    }
    return request;
  }

  /** Throws what a user's reduction threw during the call. */
  @Override
  public void close() throws MPIException {
    for (int i = 0; i < allocations.size(); i++) {
      Native.free(allocations.get(i));
    }
    allocations.clear();
    staged.clear();
    buffers.clear();
    function = null;
    if (reduction != null) {
      Reduction finished = reduction;
      reduction = null;
      finished.end();
    }
  }
}
