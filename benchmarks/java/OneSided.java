import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Times one 8-byte operation and a flush, from rank 0 to a window on rank 1's buffer. */
public final class OneSided {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final int BATCH = 5000;
  private static final int MOST_BATCHES = 1 << 14;

  /** The optimising compiler needs this long, whatever the driver asks for. */
  private static final double LEAST_WARM_UP_SECONDS = 0.7;

  /** The element that is moved lies amid the window, as in the C benchmark. */
  private static final int PLACE = 4096;

  private static final long FIRST = 7;

  private final LongBuffer origin = MPI.newLongBuffer(1).put(0, 1);
  private final LongBuffer result = MPI.newLongBuffer(1);
  private final Win win;
  private long operations;

  private interface Batch {
    void run() throws MPIException;
  }

  private enum Call { PUT, GET, FETCH_AND_OP }

  private enum Sync { FLUSH, LOCK }

  private enum Memory { ALLOCATE, CREATE }

  private OneSided(Memory memory) throws MPIException {
    int count = 2 * PLACE;
    LongBuffer target = memory == Memory.ALLOCATE ? MPI.newLongBuffer(count)
                                                  : ByteBuffer.allocateDirect(count * Long.BYTES)
                                                        .order(ByteOrder.nativeOrder())
                                                        .asLongBuffer();
    win = new Win(target.put(PLACE, FIRST), count, 1, MPI.INFO_NULL, WORLD);
    WORLD.barrier();
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    for (String word : args) {
      Row row = new Row(word);
      new OneSided(row.choice("window", Memory.ALLOCATE)).measure(row, word);
    }
    MPI.Finalize();
  }

  private void puts() throws MPIException {
    for (int i = 0; i < BATCH; i++) {
      win.put(origin, 1, MPI.LONG, 1, PLACE, 1, MPI.LONG);
      win.flush(1);
    }
  }

  private void gets() throws MPIException {
    for (int i = 0; i < BATCH; i++) {
      win.get(result, 1, MPI.LONG, 1, PLACE, 1, MPI.LONG);
      win.flush(1);
    }
  }

  private void lockedPuts() throws MPIException {
    for (int i = 0; i < BATCH; i++) {
      win.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
      win.put(origin, 1, MPI.LONG, 1, PLACE, 1, MPI.LONG);
      win.unlock(1);
    }
  }

  private void fetches() throws MPIException {
    for (int i = 0; i < BATCH; i++) {
      win.fetchAndOp(origin, result, MPI.LONG, 1, PLACE, MPI.SUM);
      win.flush(1);
    }
  }

  private void measure(Row row, String word) throws MPIException {
    if (WORLD.getRank() == 0) {
      Call call = row.choice("call", Call.PUT);
      boolean locksEach = row.choice("sync", Sync.FLUSH) == Sync.LOCK;
      Batch batch = switch (call) {
        case PUT -> locksEach ? this::lockedPuts:
          this::puts;
            case GET -> this::gets;
            case FETCH_AND_OP -> this::fetches;
          };
      double seconds =
          Double.parseDouble(System.getenv().getOrDefault("BENCHMARK_SECONDS", "0.05"));
      if (!locksEach) {
        win.lockAll(0);
      }
      medianTime(batch, Math.max(seconds, LEAST_WARM_UP_SECONDS));
      double nanoseconds = medianTime(batch, seconds);
      if (!locksEach) {
        win.unlockAll();
      }
      if (call != Call.GET) {
        win.lock(MPI.LOCK_SHARED, 1, 0);
        win.get(result, 1, MPI.LONG, 1, PLACE, 1, MPI.LONG);
        win.unlock(1);
      }
      long expected = call == Call.PUT ? 1 :
              call == Call.GET ? FIRST : FIRST + operations;
              if (result.get(0) != expected) {
                throw new IllegalStateException(word + " left " + result.get(0) + " at the target");
              }
              System.out.println("result " + word + " " + nanoseconds);
      }
      win.free();
    }

    private double medianTime(Batch batch, double seconds) throws MPIException {
      double[] samples = new double[MOST_BATCHES];
      int count = 0;
      long end = System.nanoTime() + (long) (1e9 * seconds);
      do {
        long start = System.nanoTime();
        batch.run();
        samples[count++] = (double) (System.nanoTime() - start) / BATCH;
        operations += BATCH;
      } while (System.nanoTime() < end && count < MOST_BATCHES);
      Arrays.sort(samples, 0, count);
      return samples[count / 2];
    }
  }
