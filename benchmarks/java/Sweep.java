import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;

/** Times any "rma" row of the C benchmark, on two ranks. */
public final class Sweep {
  private enum Call {
    PUT,
    GET,
    ACCUMULATE,
    GET_ACCUMULATE,
    FETCH_AND_OP,
    COMPARE_AND_SWAP,
    RPUT,
    RGET,
    RACCUMULATE,
    RGET_ACCUMULATE
  }

  /** Those before LOCK work inside one long lock-all epoch. */
  private enum Sync {
    FLUSH,
    FLUSH_LOCAL,
    FLUSH_ALL,
    NONE,
    LOCK,
    SHARED_LOCK,
    LOCK_ALL,
    FENCE,
    POST_START
  }

  private enum Operation { SUM, MAX, BOR, BXOR, REPLACE, NO_OP }

  private enum Flavour { ALLOCATE, SHARED, CREATE, DYNAMIC }

  private enum Origin { CONTIGUOUS, SAME }

  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final int TARGET = 1;
  private static final int MARGIN = 32768;
  private static final double SECONDS =
      Double.parseDouble(System.getenv().getOrDefault("BENCHMARK_SECONDS", "0.05"));

  /** The optimising compiler needs this long for a row, whatever the driver asks for. */
  private static final double LEAST_WARM_UP_SECONDS = 0.15;

  private final int rank = WORLD.getRank();
  private final Group other = WORLD.getGroup().incl(new int[] {1 - rank});
  private final Call call;
  private final Sync sync;
  private final Operation operation;
  private final Op op;
  private final int batch;
  private final Layout origin;
  private final Layout target;
  private final ByteBuffer results;
  private final ByteBuffer[] dataOfSlot;
  private final ByteBuffer[] resultOfSlot;
  private final Win win;
  private final ByteBuffer held;
  private final long start;
  private long iterationsSoFar;

  private Sweep(Row row) throws MPIException {
    call = row.choice("call", Call.PUT);
    sync = row.choice("sync", Sync.FLUSH);
    operation = row.choice("op", Operation.SUM);
    op = List.of(MPI.SUM, MPI.MAX, MPI.BOR, MPI.BXOR, MPI.REPLACE, MPI.NO_OP)
             .get(operation.ordinal());
    batch = row.number("batch", 1);
    target = new Layout(row, row.choice("layout", Layout.Shape.CONTIGUOUS));
    boolean isSame = row.choice("origin", Origin.CONTIGUOUS) == Origin.SAME;
    origin = isSame ? target : new Layout(row, Layout.Shape.CONTIGUOUS);
    results = origin.spread(batch, i -> 0);
    dataOfSlot = slots(origin.spread(batch, this::operand));
    resultOfSlot = slots(results);

    Flavour flavour = row.choice("window", Flavour.ALLOCATE);
    int size = batch * target.bytes + 2 * MARGIN;
    ByteBuffer own = MPI.newByteBuffer(size);
    if (flavour == Flavour.ALLOCATE) {
      win = Win.allocate(size, 1, MPI.INFO_NULL, WORLD);
    } else if (flavour == Flavour.SHARED) {
      win = Win.allocateShared(size, 1, MPI.INFO_NULL, WORLD);
    } else if (flavour == Flavour.CREATE) {
      win = new Win(own, size, 1, MPI.INFO_NULL, WORLD);
    } else {
      win = new Win(MPI.INFO_NULL, WORLD);
    }
    long[] first = {MARGIN};
    if (flavour == Flavour.DYNAMIC) {
      win.attach(own, size);
      first[0] += MPI.getAddress(own);
    }
    WORLD.bcast(first, 1, MPI.LONG, TARGET);
    start = first[0];
    held = (flavour == Flavour.DYNAMIC ? own : win.getBuffer()).slice(MARGIN, batch * target.bytes);
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    for (String word : args) {
      double nanoseconds = new Sweep(new Row(word)).run();
      if (WORLD.getRank() == 0) {
        System.out.println("result " + word + " " + nanoseconds);
      }
    }
    MPI.Finalize();
  }

  private ByteBuffer[] slots(ByteBuffer memory) {
    ByteBuffer[] slots = new ByteBuffer[batch];
    Arrays.setAll(slots, slot -> MPI.slice(memory, slot * origin.bytes));
    return slots;
  }

  private boolean leavesTargetAlone() {
    return call == Call.GET || call == Call.RGET || call == Call.COMPARE_AND_SWAP
        || operation == Operation.NO_OP;
  }

  /** A float's sum stays exact only in steps of one. */
  private long operand(int index) {
    return target.element == Layout.Element.FLOAT && !leavesTargetAlone() ? 1 : 1 + index % 127;
  }

  private void check(ByteBuffer memory, Layout layout, long iterations) {
    boolean combines = !leavesTargetAlone() && call != Call.PUT && call != Call.RPUT;
    long times = operation == Operation.BXOR ? iterations % 2 : iterations;
    long factor =
        combines && (operation == Operation.SUM || operation == Operation.BXOR) ? times : 1;
    if (!memory.equals(layout.spread(batch, i -> factor * operand(i)))) {
      throw new IllegalStateException("rank " + rank + " holds the wrong values");
    }
  }

  private double run() throws MPIException {
    win.lock(MPI.LOCK_EXCLUSIVE, rank, 0);
    held.duplicate().put(target.spread(batch, i -> leavesTargetAlone() ? operand(i) : 0));
    win.unlock(rank);
    WORLD.barrier();

    boolean locksAll = rank != TARGET && sync.compareTo(Sync.LOCK) < 0;
    if (locksAll) {
      win.lockAll(0);
    } else if (sync == Sync.FENCE) {
      win.fence(0);
    }
    double seconds = measure();
    if (locksAll) {
      win.unlockAll();
    } else if (sync == Sync.FENCE) {
      win.fence(MPI.MODE_NOSUCCEED);
    }

    WORLD.barrier();
    win.lock(MPI.LOCK_EXCLUSIVE, rank, 0);
    if (rank == TARGET) {
      check(held, target, iterationsSoFar);
    } else if (!List.of(Call.PUT, Call.RPUT, Call.ACCUMULATE, Call.RACCUMULATE).contains(call)) {
      check(results, origin, iterationsSoFar - 1);
    }
    win.unlock(rank);
    win.free();
    return 1e9 * seconds / batch;
  }

  /** An iteration's seconds in the median batch after the warm-up. */
  private double measure() throws MPIException {
    double warmUp = Math.max(SECONDS, LEAST_WARM_UP_SECONDS);
    List<Double> samples = new ArrayList<>();
    int iterations = 1;
    for (double spent = 0; spent < warmUp + SECONDS || samples.isEmpty();) {
      WORLD.barrier();
      long before = System.nanoTime();
      if (rank == TARGET) {
        actAsTarget(iterations);
      } else {
        actAsOrigin(iterations);
      }
      double[] elapsed = {1e-9 * (System.nanoTime() - before)};
      WORLD.allReduce(elapsed, 1, MPI.DOUBLE, MPI.MAX);
      iterationsSoFar += iterations;
      if (spent >= warmUp) {
        samples.add(elapsed[0] / iterations);
      } else {
        iterations = 1 + (int) (iterations * Math.min(8, SECONDS / 8 / elapsed[0]));
      }
      spent += elapsed[0];
    }
    Collections.sort(samples);
    return samples.get(samples.size() / 2);
  }

  private void actAsTarget(int iterations) throws MPIException {
    for (int i = 0; i < iterations && sync == Sync.FENCE; i++) {
      win.fence(0);
    }
    for (int i = 0; i < iterations && sync == Sync.POST_START; i++) {
      win.post(other, 0);
      win.waitFor();
    }
  }

  private void actAsOrigin(int iterations) throws MPIException {
    for (int i = 0; i < iterations; i++) {
      beginEpoch();
      for (int slot = 0; slot < batch; slot++) {
        issue(dataOfSlot[slot], resultOfSlot[slot], start + (long) slot * target.bytes);
      }
      complete();
    }
    // Work that is still under way counts.
    if (sync == Sync.FLUSH_LOCAL || sync == Sync.NONE) {
      win.flush(TARGET);
    }
  }

  private void beginEpoch() throws MPIException {
    switch (sync) {
      case LOCK:
        win.lock(MPI.LOCK_EXCLUSIVE, TARGET, 0);
        break;
      case SHARED_LOCK:
        win.lock(MPI.LOCK_SHARED, TARGET, 0);
        break;
      case LOCK_ALL:
        win.lockAll(0);
        break;
      case POST_START:
        win.start(other, 0);
        break;
      default:
    }
  }

  private void complete() throws MPIException {
    switch (sync) {
      case FLUSH:
        win.flush(TARGET);
        break;
      case FLUSH_LOCAL:
        win.flushLocal(TARGET);
        break;
      case FLUSH_ALL:
        win.flushAll();
        break;
      case LOCK:
      case SHARED_LOCK:
        win.unlock(TARGET);
        break;
      case LOCK_ALL:
        win.unlockAll();
        break;
      case FENCE:
        win.fence(0);
        break;
      case POST_START:
        win.complete();
        break;
      default:
    }
  }

  private void issue(ByteBuffer data, ByteBuffer result, long place) throws MPIException {
    int count = origin.count;
    Datatype type = origin.type;
    switch (call) {
      case PUT:
        win.put(data, count, type, TARGET, place, target.count, target.type);
        break;
      case GET:
        win.get(result, count, type, TARGET, place, target.count, target.type);
        break;
      case ACCUMULATE:
        win.accumulate(data, count, type, TARGET, place, target.count, target.type, op);
        break;
      case GET_ACCUMULATE:
        win.getAccumulate(
            data, count, type, result, count, type, TARGET, place, target.count, target.type, op);
        break;
      case FETCH_AND_OP:
        win.fetchAndOp(data, result, type, TARGET, place, op);
        break;
      case COMPARE_AND_SWAP:
        win.compareAndSwap(data, data, result, type, TARGET, place);
        break;
      case RPUT:
        win.rPut(data, count, type, TARGET, place, target.count, target.type).waitFor();
        break;
      case RGET:
        win.rGet(result, count, type, TARGET, place, target.count, target.type).waitFor();
        break;
      case RACCUMULATE:
        win.rAccumulate(data, count, type, TARGET, place, target.count, target.type, op).waitFor();
        break;
      case RGET_ACCUMULATE:
        win.rGetAccumulate(
               data, count, type, result, count, type, TARGET, place, target.count, target.type, op)
            .waitFor();
        break;
    }
  }
}
