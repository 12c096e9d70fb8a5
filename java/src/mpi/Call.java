package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The native memory that holds one call's arguments and results, and the buffers that the call
 * keeps alive. A thread reuses its frame, so a call with small arguments allocates nothing here.
 */
final class Call implements AutoCloseable {
  /** No string that MPI gives is longer. */
  static final int LONGEST_STRING = MPI.MAX_LIBRARY_VERSION_STRING;

  /** The start of the frame is for single results, of which no function has many. */
  private static final int SLOT_BYTES = 256;

  private static final int FRAME_BYTES = 16384;
  private static final int ALIGNMENT = 16;
  private static final Status NO_STATUS = new Status();
  private static final ThreadLocal<Call> OF_THREAD = ThreadLocal.withInitial(Call::new);

  private final ByteBuffer frame =
      ByteBuffer.allocateDirect(FRAME_BYTES).order(ByteOrder.nativeOrder());
  private final IntBuffer frameInts = frame.asIntBuffer();

  /** The start of the frame, where a rule leaves the two ends of a buffer's span. */
  final long bounds = Addresses.of(frame);

  final ArrayWriter arrays = new ArrayWriter(this);
  Held held = new Held();

  /** Null while the frame is idle. */
  private String function;

  /** For a call made during this one, as by a user's reduction. */
  private Call inner;

  private boolean isLasting;
  private int slotsEnd;
  private int memoryEnd;

  private Call() {}

  static Call begin(String function) {
    Call call = OF_THREAD.get();
    while (call.function != null) {
      if (call.inner == null) {
        call.inner = new Call();
      }
      call = call.inner;
    }
    call.function = function;
    call.isLasting = false;
    call.slotsEnd = 2 * Long.BYTES;
    call.memoryEnd = SLOT_BYTES;
    return call;
  }

  /** For an operation that goes on after the call. Its memory is not in the frame. */
  static Call beginLasting(String function) {
    Call call = begin(function);
    call.isLasting = true;
    return call;
  }

  String function() {
    return function;
  }

  /** Room for one result of up to 8 bytes. */
  long slot() {
    return holding(0L);
  }

  long holding(long value) {
    frame.putLong(slotsEnd, value);
    slotsEnd += Long.BYTES;
    return bounds + slotsEnd - Long.BYTES;
  }

  long holding(int value) {
    frame.putInt(slotsEnd, value);
    return holding(frame.getLong(slotsEnd));
  }

  int intAt(long slot) {
    return frame.getInt((int) (slot - bounds));
  }

  long longAt(long slot) {
    return frame.getLong((int) (slot - bounds));
  }

  boolean booleanAt(long slot) {
    return intAt(slot) != 0;
  }

  long statusSlot() {
    return status(NO_STATUS);
  }

  long status(Status status) {
    frameInts.put(slotsEnd / Integer.BYTES, status.fields);
    slotsEnd += Status.BYTES;
    return bounds + slotsEnd - Status.BYTES;
  }

  Status load(Status status, long slot) {
    frameInts.get((int) (slot - bounds) / Integer.BYTES, status.fields);
    return status;
  }

  /** Uninitialised memory that lasts as long as the operation. */
  long memory(long bytes) {
    if (!isLasting && bytes <= FRAME_BYTES - memoryEnd) {
      long address = bounds + memoryEnd;
      memoryEnd += ((int) bytes + ALIGNMENT - 1) & -ALIGNMENT;
      return address;
    }
    long address = Native.malloc(Math.max(bytes, 1));
    if (address == 0) {
      throw new OutOfMemoryError(function + " found no room to copy " + bytes + " bytes");
    }
    held.allocations.add(address);
    return address;
  }

  long zeroes(long count, int bytesEach) {
    long address = memory(count * bytesEach);
    Native.memset(address, 0, count * bytesEach);
    return address;
  }

  /** Returns null for the count {@code UNDEFINED}. */
  static int[] intsAt(long address, int count) {
    return count == MPI.UNDEFINED ? null : Element.INT.fill(new int[count], count, address);
  }

  static long[] longsAt(long address, int count) {
    return Element.LONG.fill(new long[count], count, address);
  }

  static boolean[] booleansAt(long address, int count) {
    int[] flags = intsAt(address, count);
    boolean[] values = new boolean[count];
    for (int i = 0; i < count; i++) {
      values[i] = flags[i] != 0;
    }
    return values;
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

  long stringRoom() {
    return zeroes(LONGEST_STRING + 1, 1);
  }

  static String stringAt(long address) {
    int length = (int) Native.strlen(address);
    return new String(Element.BYTE.fill(new byte[length], length, address), StandardCharsets.UTF_8);
  }

  /** Does as a rule would for the first bytes of a buffer. */
  int spanOfBytes(long bytes) {
    frame.putLong(0, 0).putLong(Long.BYTES, bytes);
    return Buffers.MATTERS | Buffers.DENSE;
  }

  /** Keeps the data alive if the address is its own. */
  long keeping(Object data, long address) {
    if (address > 0) {
      held.buffers.add(data);
    }
    return address;
  }

  long op(Op op, Datatype type) throws MPIException {
    if (op == null || op.function == null) {
      return Handle.of(function, "op", op);
    }
    Handle.of(function, "datatype", type);
    held.reduction = Reduction.begin(this, op, type);
    return held.reduction.handle;
  }

  /** Throws the call's error, or else copies the results of a complete operation to its arrays. */
  void finish(int code, long status) throws MPIException {
    MPIException.check(function, code);
    if (!isLasting) {
      held.deliver(this, status);
    }
  }

  /** Gives away all that the operation still uses. */
  Held handOver() {
    Held given = held;
    held = new Held();
    return given;
  }

  void handOver(Request request) {
    if (request.value() == Library.COMPLETED) {
      held.deliver(this, 0);
    } else if (!held.isEmpty()) {
      request.hold(handOver());
    }
  }

  /** Throws what a user's reduction threw during the call. */
  @Override
  public void close() throws MPIException {
    function = null;
    held.release();
  }
}
