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

  private final LongBuffer target = MPI.newLongBuffer(1024);
  private final LongBuffer origin = MPI.newLongBuffer(1).put(0, 1);
  private final LongBuffer result = MPI.newLongBuffer(1);
  private final Win win = new Win(target, target.capacity(), 1, MPI.INFO_NULL, WORLD);
  private long operations;

  private interface Batch {
    void run() throws MPIException;
  }

  private OneSided() throws MPIException {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    for (String word : args) {
      new OneSided().measure(word);
    }
    MPI.Finalize();
  }

  private void puts() throws MPIException {
    for (int i = 0; i < BATCH; i++) {
      win.put(origin, 1, MPI.LONG, 1, 0, 1, MPI.LONG);
      win.flush(1);
    }
  }

  private void fetches() throws MPIException {
    for (int i = 0; i < BATCH; i++) {
      win.fetchAndOp(origin, result, MPI.LONG, 1, 0, MPI.SUM);
      win.flush(1);
    }
  }

  private void measure(String word) throws MPIException {
    boolean isPut = word.contains("call=put");
    if (!isPut && !word.contains("call=fetch_and_op")) {
      throw new IllegalArgumentException("no such row: " + word);
    }
    if (WORLD.getRank() == 0) {
      double seconds =
          Double.parseDouble(System.getenv().getOrDefault("BENCHMARK_SECONDS", "0.05"));
      Batch batch = isPut ? this::puts : this::fetches;
      win.lockAll(0);
      medianTime(batch, Math.max(seconds, LEAST_WARM_UP_SECONDS));
      double nanoseconds = medianTime(batch, seconds);
      win.get(result, 1, MPI.LONG, 1, 0, 1, MPI.LONG);
      win.unlockAll();
      if (result.get(0) != (isPut ? 1 : operations)) {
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
