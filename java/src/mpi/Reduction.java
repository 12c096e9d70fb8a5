package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Ties a user's operation and a datatype to one of the native entry points, for as long as one
 * call or request needs them. An {@link Op} itself thus holds nothing that must be freed.
 */
final class Reduction {
  /** The callback reads this with no lock of ours, since it may hold one of the library's. */
  private static final List<Reduction> SLOTS = new CopyOnWriteArrayList<>();

  private final long entry;

  /** The C operations for this entry point: not commutative, and commutative. Made on demand. */
  private final long[] handles = new long[2];

  private String caller;
  private UserFunction function;
  private Datatype type;
  private long handle;
  private int users;
  private volatile Throwable failure;

  private Reduction(long entry) {
    this.entry = entry;
  }

  static synchronized Reduction begin(String caller, Op op, Datatype type) throws MPIException {
    int kind = op.isCommutative() ? 1 : 0;
    Reduction slot = firstIdle();
    if (slot == null) {
      slot = sharedWith(caller, op, type);
    } else {
      if (slot.handles[kind] == 0) {
        slot.handles[kind] = slot.create(kind);
      }
      slot.caller = caller;
      slot.function = op.function();
      slot.type = type;
      slot.handle = slot.handles[kind];
    }
    slot.users++;
    return slot;
  }

  private static Reduction firstIdle() {
    for (Reduction slot : SLOTS) {
      if (slot.users == 0) {
        return slot;
      }
    }
    long entry = Native.reductionEntry(SLOTS.size());
    if (entry == 0) {
      return null;
    }
    SLOTS.add(new Reduction(entry));
    return SLOTS.get(SLOTS.size() - 1);
  }

  /** A last resort, since calls that share an entry point also share their failures. */
  private static Reduction sharedWith(String caller, Op op, Datatype type) throws MPIException {
    for (Reduction slot : SLOTS) {
      boolean isCommutative = slot.handle == slot.handles[1];
      if (slot.function == op.function() && slot.type == type
          && isCommutative == op.isCommutative()) {
        return slot;
      }
    }
    throw MPIException.of(MPI.ERR_OP, caller,
        SLOTS.size() + " reductions with other user functions or types are still in progress");
  }

  private long create(int isCommutative) throws MPIException {
    try (Call call = Call.begin("MPI_Op_create")) {
      long op = call.slot();
      call.finish(Native.MPI_Op_create(entry, isCommutative, op), 0);
      return call.longAt(op);
    }
  }

  long handle() {
    return handle;
  }

  /** Gives the entry point back, and throws what the user's function threw. */
  void end() throws MPIException {
    synchronized (Reduction.class) {
      try {
        rethrow();
      } finally {
        if (--users == 0) {
          function = null;
          type = null;
        }
      }
    }
  }

  void rethrow() throws MPIException {
    Throwable thrown = failure;
    if (thrown != null) {
      failure = users == 1 ? null : thrown;
      throw(MPIException) MPIException.of(MPI.ERR_OP, caller, "the UserFunction threw " + thrown)
          .initCause(thrown);
    }
  }

  @Before("Finalize")
  static synchronized void freeAll() throws MPIException {
    for (Reduction slot : SLOTS) {
      for (int kind = 0; kind < slot.handles.length; kind++) {
        if (slot.handles[kind] != 0) {
          try (Call call = Call.begin("MPI_Op_free")) {
            call.finish(Native.MPI_Op_free(call.holding(slot.handles[kind])), 0);
          }
          slot.handles[kind] = 0;
        }
      }
    }
  }

  static void apply(int slot, long in, long inOut, int count) {
    Reduction reduction = SLOTS.get(slot);
    try {
      reduction.combine(in, inOut, count);
    } catch (Throwable thrown) {
      reduction.failure = thrown;
    }
  }

  /** The function gets copies, so that it cannot keep a view of the library's memory. */
  private void combine(long in, long inOut, int count) throws MPIException {
    if (count == 0 || type.size == 0) {
      return;
    }
    long last = (count - 1) * type.extent;
    long low = type.trueLb + Math.min(0, last);
    int lead = Math.toIntExact(Math.max(0, low));
    int used = Math.toIntExact(type.trueExtent + Math.abs(last));
    int capacity = Math.toIntExact(Math.max(lead + (long) used, count * type.extent));
    byte[] left = new byte[capacity];
    byte[] right = new byte[capacity];
    Element.BYTE.store(left, lead, used, in + low);
    Element.BYTE.store(right, lead, used, inOut + low);
    function.call(ByteBuffer.wrap(left).order(ByteOrder.nativeOrder()),
        ByteBuffer.wrap(right).order(ByteOrder.nativeOrder()), count, type);
    Element.BYTE.load(right, lead, used, inOut + low);
  }
}
