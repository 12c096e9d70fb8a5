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

  private String caller;
  private UserFunction function;
  private boolean isCommutative;
  private Datatype type;
  private int users;
  private volatile Throwable failure;

  /** The C operation, which exists while there are users. */
  long handle;

  private Reduction(long entry) {
    this.entry = entry;
  }

  static synchronized Reduction begin(Call call, Op op, Datatype type) throws MPIException {
    Reduction slot = find(call.function(), op, type);
    if (slot.users == 0) {
      long made = call.slot();
      call.finish(Native.MPI_Op_create(slot.entry, op.isCommutative() ? 1 : 0, made), 0);
      slot.handle = call.longAt(made);
      slot.caller = call.function();
      slot.function = op.function;
      slot.isCommutative = op.isCommutative();
      slot.type = type;
    }
    slot.users++;
    return slot;
  }

  private static Reduction find(String caller, Op op, Datatype type) throws MPIException {
    Reduction same = null;
    for (Reduction slot : SLOTS) {
      if (slot.users == 0) {
        return slot;
      }
      if (slot.function == op.function && slot.type == type
          && slot.isCommutative == op.isCommutative()) {
        same = slot;
      }
    }
    long entry = Native.reductionEntry(SLOTS.size());
    if (entry != 0) {
      SLOTS.add(new Reduction(entry));
    } else if (same == null) {
      throw MPIException.of(MPI.ERR_OP, caller,
          SLOTS.size() + " reductions with other user functions or types are still in progress");
    }
    // Sharing is a last resort, since calls that share an entry point also share their failures.
    return entry != 0 ? SLOTS.get(SLOTS.size() - 1) : same;
  }

  /** Gives the entry point back, and throws what the user's function threw. */
  void end() throws MPIException {
    synchronized (Reduction.class) {
      try (Call call = Call.begin("MPI_Op_free")) {
        if (--users == 0) {
          function = null;
          call.finish(Native.MPI_Op_free(call.holding(handle)), 0);
        }
        rethrow(0);
      }
    }
  }

  /** The last of the users that share a failure clears it. */
  void rethrow(int ownUses) throws MPIException {
    Throwable thrown = failure;
    if (thrown != null) {
      failure = users == ownUses ? null : thrown;
      throw(MPIException) MPIException.of(MPI.ERR_OP, caller, "the UserFunction threw " + thrown)
          .initCause(thrown);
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
