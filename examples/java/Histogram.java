import java.nio.LongBuffer;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.LockEpoch;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * Counts dice throws in a histogram that is spread over the ranks. No rank ever receives.
 *
 * <pre>
 * mpijavac Histogram.java
 * mpiexec -n 2 java Histogram
 * </pre>
 */
public final class Histogram {
  private static final int BINS = 11;
  private static final int THROWS = 10_000;

  private Histogram() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int ranks = world.getSize();
    int binsPerRank = (BINS + ranks - 1) / ranks;
    LongBuffer bins = MPI.newLongBuffer(binsPerRank);
    LongBuffer one = MPI.newLongBuffer(1).put(0, 1);
    SplittableRandom dice = new SplittableRandom(world.getRank());

    try (Win win = new Win(bins, binsPerRank, 1, MPI.INFO_NULL, world);
         LockEpoch epoch = win.lockAllEpoch(0)) {
      for (int i = 0; i < THROWS; i++) {
        int bin = dice.nextInt(6) + dice.nextInt(6);
        win.accumulate(one, 1, MPI.LONG, bin % ranks, bin / ranks, 1, MPI.LONG, MPI.SUM);
      }
      epoch.flush();
      world.barrier();

      if (world.getRank() == 0) {
        LongBuffer counts = MPI.newLongBuffer(BINS);
        for (int bin = 0; bin < BINS; bin++) {
          win.get(MPI.slice(counts, bin), 1, MPI.LONG, bin % ranks, bin / ranks, 1, MPI.LONG);
        }
        epoch.flush();
        if (print(counts) != (long) THROWS * ranks) {
          System.err.println("some throws were lost");
          world.abort(1);
        }
      }
    }
    MPI.Finalize();
  }

  /** Returns the total. */
  private static long print(LongBuffer counts) {
    long total = 0;
    for (int bin = 0; bin < BINS; bin++) {
      System.out.printf("%2d: %d%n", bin + 2, counts.get(bin));
      total += counts.get(bin);
    }
    return total;
  }
}
