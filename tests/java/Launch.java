import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.TreeSet;
import mpi.MPI;
import mpi.MPIException;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs JUnit on every rank, in one order. The arguments are classes, or {@code Class#method}.
 *
 * <p>{@code -Dcollect=true} forces collections all along. {@code -Dstandard=true} leaves out what
 * is tagged as Transom's own promise.
 */
public final class Launch implements TestExecutionListener {
  private static final Set<String> PASSED_NAMES = new TreeSet<>();

  private int passed;

  static final LongBuffer MADE_BEFORE_INIT = MPI.newLongBuffer(2).put(1, 42);

  public static void main(String[] args) throws MPIException, IOException {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    if (Boolean.getBoolean("collect")) {
      Thread collector = new Thread(Launch::collectForever);
      collector.setDaemon(true);
      collector.start();
    }
    var request = LauncherDiscoveryRequestBuilder.request();
    for (String name : args) {
      request.selectors(name.contains("#") ? DiscoverySelectors.selectMethod(name)
                                           : DiscoverySelectors.selectClass(name));
    }
    if (Boolean.getBoolean("standard")) {
      request.filters(TagFilter.excludeTags(Scenarios.PROMISE));
    }
    Launch listener = new Launch();
    LauncherFactory.create().execute(request.build(), listener);
    MPI.Finalize();
    Scenarios.assertFails(MPI.ERR_OTHER, "Finalize", MPI.COMM_WORLD::barrier);
    assertEquals(0, MPI.newIntBuffer(1 << 20).get(0));
    assertTrue(listener.passed > 0);
    if (Scenarios.RANK == 0) {
      System.out.println(listener.passed + " tests passed");
      String report = System.getenv("PASSED_SCENARIOS");
      if (report != null) {
        Files.write(Path.of(report), PASSED_NAMES, StandardOpenOption.APPEND);
      }
    }
  }

  private static void collectForever() {
    try {
      while (true) {
        long start = System.nanoTime();
        System.gc();
        // Leaves most of the time to the tests, however slow the machine is.
        Thread.sleep(1 + 5 * (System.nanoTime() - start) / 1_000_000);
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  /** The other ranks would wait for ever for one that left a test early, so a failure is final. */
  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      System.err.println("FAILED on rank " + Scenarios.RANK + ": " + test.getUniqueId());
      result.getThrowable().ifPresent(Throwable::printStackTrace);
      System.exit(1);
    }
    if (test.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
      passed++;
      test.getSource().ifPresent(
          source -> PASSED_NAMES.add(((MethodSource) source).getMethodName()));
    }
  }
}
