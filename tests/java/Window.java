import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;

/** A zeroed window of some flavour. */
final class Window extends Scenarios {
  final Win win;
  final ByteBuffer bytes;
  final IntBuffer ints;
  final DoubleBuffer doubles;
  private final int unit;

  /** Of every rank's memory, in a dynamic window. */
  private long[] addresses;

  Window(Flavor flavor, int count, int unit) throws MPIException {
    this(flavor, count, unit, MPI.INFO_NULL);
  }

  Window(Flavor flavor, int count, int unit, Info info) throws MPIException {
    assumeTrue(flavor != Flavor.SHARED || IS_ONE_HOST);
    this.unit = unit;
    int size = count * unit;
    if (flavor == Flavor.ALLOCATE || flavor == Flavor.SHARED) {
      win = flavor == Flavor.SHARED ? Win.allocateShared(size, unit, info, COMM)
                                    : Win.allocate(size, unit, info, COMM);
      bytes = win.getBuffer().put(0, new byte[size]);
    } else if (flavor == Flavor.DYNAMIC) {
      bytes = MPI.newByteBuffer(size);
      win = new Win(info, COMM);
      win.attach(bytes, size);
      addresses = new long[RANKS];
      addresses[RANK] = MPI.getAddress(bytes);
      COMM.allGather(addresses, 1, MPI.LONG);
    } else {
      bytes = flavor == Flavor.CREATE
          ? MPI.newByteBuffer(size)
          : ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
      win = new Win(bytes, size, unit, info, COMM);
    }
    ints = bytes.asIntBuffer();
    doubles = bytes.asDoubleBuffer();
    COMM.barrier();
  }

  /** The displacement of the target's element number {@code index}. */
  long at(int target, int index) {
    return addresses == null ? index : addresses[target] + (long) index * unit;
  }

  void put(IntBuffer values, int target, int index) throws MPIException {
    win.put(values, values.capacity(), INT, target, at(target, index), values.capacity(), INT);
  }

  void get(IntBuffer values, int target, int index) throws MPIException {
    win.get(values, values.capacity(), INT, target, at(target, index), values.capacity(), INT);
  }

  void accumulate(int value, int target, int index, Op op) throws MPIException {
    win.accumulate(ints(value), 1, INT, target, at(target, index), 1, INT, op);
  }

  /** Returns the value before. */
  int add(int target, int index, int amount) throws MPIException {
    IntBuffer before = ints(0);
    win.fetchAndOp(ints(amount), before, INT, target, at(target, index), MPI.SUM);
    win.flush(target);
    return before.get(0);
  }

  /** In a lock-all epoch, makes all ranks' operations and local stores visible to all. */
  void settle() throws MPIException {
    win.flushAll();
    win.sync();
    COMM.barrier();
    win.sync();
  }

  void close() throws MPIException {
    win.close();
  }
}
