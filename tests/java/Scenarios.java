import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.function.Executable;

/** What all test classes share. */
abstract class Scenarios {
  /** Tags a test that another MPI library may fail. */
  static final String PROMISE = "promise";

  static final Intracomm COMM = MPI.COMM_WORLD;
  static final Datatype INT = MPI.INT;
  static final int RANK;
  static final int RANKS;
  static final int NEXT;
  static final int PREVIOUS;
  static final boolean IS_ONE_HOST;

  static {
    try {
      RANK = COMM.getRank();
      RANKS = COMM.getSize();
      Comm host = COMM.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL);
      IS_ONE_HOST = host.getSize() == RANKS;
      host.free();
    } catch (MPIException failure) {
      throw new IllegalStateException(failure);
    }
    NEXT = (RANK + 1) % RANKS;
    PREVIOUS = (RANK + RANKS - 1) % RANKS;
  }

  static IntBuffer ints(int... values) {
    return MPI.newIntBuffer(values.length).put(0, values);
  }

  static DoubleBuffer doubles(double... values) {
    return MPI.newDoubleBuffer(values.length).put(0, values);
  }

  static int[] contents(IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.get(0, values);
    return values;
  }

  static int[] sequence(int length, IntUnaryOperator value) {
    return IntStream.range(0, length).map(value).toArray();
  }

  static Group groupOf(int member) throws MPIException {
    Group all = COMM.getGroup();
    Group one = all.incl(new int[] {member});
    all.free();
    return one;
  }

  static Datatype committed(Datatype type) throws MPIException {
    type.commit();
    return type;
  }

  interface ThreadBody {
    void run(int thread) throws Exception;
  }

  static void runThreads(int count, ThreadBody body) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    var outcomes = new ExecutorCompletionService<Void>(threads);
    for (int i = 0; i < count; i++) {
      int thread = i;
      outcomes.submit(() -> {
        body.run(thread);
        return null;
      });
    }
    threads.shutdown();
    for (int i = 0; i < count; i++) {
      outcomes.take().get();
    }
  }

  static MPIException assertFails(int errorClass, Executable call) {
    MPIException failure = assertThrows(MPIException.class, call);
    assertEquals(errorClass, failure.getErrorClass(), failure.getMessage());
    return failure;
  }

  static void assertFails(int errorClass, String cause, Executable call) {
    String message = assertFails(errorClass, call).getMessage();
    assertTrue(message.contains(cause), message);
  }
}
