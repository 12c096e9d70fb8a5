package mpi;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Collective calls that a {@code try} statement makes while an exception leaves it. The other ranks
 * may never join them, so they must not keep the exception from being printed or caught.
 */
final class Cleanup {
  private static final long PATIENCE_MILLISECONDS = 2000;
  private static final Queue<Thread> UNFINISHED = new ConcurrentLinkedQueue<>();

  interface Action {
    void run() throws MPIException;
  }

  interface Setter {
    void set(Errhandler handler) throws MPIException;
  }

  private Cleanup() {}

  static boolean isUnwinding() throws MPIException {
    return Native.isUnwinding() && (Library.IS_TRANSOM || MPI.queryThread() == MPI.THREAD_MULTIPLE);
  }

  /** Waits a moment for the other ranks, and then leaves the call to finish on its own thread. */
  static void detach(Handle object, Action free, Errhandler handler, Setter setter)
      throws MPIException {
    setter.set(MPI.ERRORS_RETURN);
    Thread thread = new Thread(()
                                   -> report(() -> {
      try {
        free.run();
      } catch (MPIException consequence) {
        if (object.isNull()) {
          throw consequence; // A file is closed even if its data was lost.
        }
        // An open epoch, most likely. A fatal handler must wait until the exception is printed.
        LockSupport.parkNanos(2 * PATIENCE_MILLISECONDS * 1_000_000);
        setter.set(handler);
        free.run();
      }
    }),
        "MPI cleanup");
    thread.setDaemon(true);
    thread.start();
    UNFINISHED.removeIf(earlier -> !earlier.isAlive());
    UNFINISHED.add(thread);
    join(thread, PATIENCE_MILLISECONDS);
  }

  /** Ends MPI after the cleanups. Under an exception, at exit, and only if it was caught. */
  static void last(Action finalize) throws MPIException {
    if (!isUnwinding()) {
      UNFINISHED.forEach(thread -> join(thread, 0));
      finalize.run();
      return;
    }
    Thread hook = new Thread(() -> report(() -> {
      if (UNFINISHED.stream().noneMatch(Thread::isAlive) && !MPI.isFinalized()) {
        finalize.run();
      }
    }));
    Runtime.getRuntime().addShutdownHook(hook);
    Thread.UncaughtExceptionHandler printer = Thread.currentThread().getUncaughtExceptionHandler();
    Thread.currentThread().setUncaughtExceptionHandler((thread, uncaught) -> {
      Runtime.getRuntime().removeShutdownHook(hook);
      printer.uncaughtException(thread, uncaught);
    });
  }

  private static void report(Action action) {
    try {
      action.run();
    } catch (MPIException unawaited) {
      unawaited.printStackTrace();
    }
  }

  private static void join(Thread thread, long milliseconds) {
    try {
      thread.join(milliseconds);
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
  }
}
