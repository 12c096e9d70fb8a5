package mpi;

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * The memory behind {@link MPI#newIntBuffer} and its kin. Each allocation from the library is a
 * mapping, so small buffers are slices of a block. A slice keeps its block reachable.
 */
final class BufferPool {
  static final Cleaner CLEANER = Cleaner.create();

  private static final int ALIGNMENT = 16;

  /** Two sizes of block, so that one small survivor pins little. */
  private static final int[] BLOCK_BYTES = {64 << 10, 2 << 20};

  private static final int FEWEST_SLICES = 16;
  private static final long FIRST_COLLECTION = 256L << 20;
  private static final TreeMap<Long, Block> BLOCKS = new TreeMap<>();

  /** The block of each size that is being carved. Its position is the first free byte. */
  private static final ByteBuffer[] OPEN = new ByteBuffer[BLOCK_BYTES.length];

  private static long liveBytes;
  private static long nextCollection = FIRST_COLLECTION;

  private BufferPool() {}

  static ByteBuffer allocate(int elements, int elementBytes) {
    long bytes = (long) elements * elementBytes;
    if (bytes < 0 || bytes > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("a buffer holds 0 to " + Integer.MAX_VALUE + " bytes, not "
          + bytes + ": Win.allocate makes larger windows");
    }
    ByteBuffer buffer = carve((int) bytes);
    Native.memset(Addresses.of(buffer), 0, bytes);
    return buffer.order(ByteOrder.nativeOrder());
  }

  /**
   * How far into a buffer of this pool an address is, or 0. A datatype with negative displacements
   * may reach back so far from a slice.
   */
  static synchronized long bytesBefore(long address) {
    Block block = blockAt(address);
    if (block == null) {
      return 0;
    }
    int offset = (int) (address - block.address);
    return offset - block.starts.previousSetBit(offset / ALIGNMENT) * ALIGNMENT;
  }

  /** The address at which a window should expose a byte, so that other ranks can map it. */
  static synchronized long exposed(long address) {
    Block block = blockAt(address);
    return block == null ? address : block.sharedAddress() + (address - block.address);
  }

  /** The library has no shared memory until it starts, so earlier buffers move there then. */
  static synchronized void shareEarlyBlocks() {
    if (BLOCKS.isEmpty() || isAlone()) {
      BLOCKS.values().forEach(Block::share);
    } else {
      Arrays.fill(OPEN, null);
    }
  }

  static synchronized void forget(Block block) {
    if (BLOCKS.remove(block.address, block)) {
      liveBytes -= block.bytes;
    }
  }

  /** Whether every other thread is the JVM's own, and so stores to no buffer. */
  private static boolean isAlone() {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      ThreadGroup group = thread.getThreadGroup();
      boolean isSystem = group == null || group.getParent() == null
          || group.getName().equals("InnocuousThreadGroup") && thread.getName().contains("Cleaner");
      if (!isSystem && thread != Thread.currentThread()) {
        return false;
      }
    }
    return true;
  }

  private static Block blockAt(long address) {
    Map.Entry<Long, Block> entry = BLOCKS.floorEntry(address);
    boolean isInside = entry != null && address - entry.getKey() < entry.getValue().bytes;
    return isInside ? entry.getValue() : null;
  }

  private static synchronized ByteBuffer carve(int bytes) {
    int size = 0;
    while (size < BLOCK_BYTES.length && bytes > BLOCK_BYTES[size] / FEWEST_SLICES) {
      size++;
    }
    if (size == BLOCK_BYTES.length) {
      return newBlock(bytes);
    }
    // The spare byte keeps a slice at the very end of a buffer from belonging to its neighbour.
    int taken = (bytes + ALIGNMENT) & -ALIGNMENT;
    if (OPEN[size] == null || OPEN[size].remaining() < taken) {
      OPEN[size] = newBlock(BLOCK_BYTES[size]);
    }
    ByteBuffer block = OPEN[size];
    int start = block.position();
    block.position(start + taken);
    BLOCKS.get(Addresses.of(block)).starts.set(start / ALIGNMENT);
    return block.slice(start, bytes);
  }

  private static ByteBuffer newBlock(int bytes) {
    if (liveBytes + bytes > nextCollection) {
      collect();
      nextCollection = Math.max(FIRST_COLLECTION, 2 * (liveBytes + bytes));
    }
    Block block = new Block(bytes);
    BLOCKS.put(block.address, block);
    liveBytes += bytes;
    return block.open();
  }

  /** The collector cannot see this memory, so a quiet heap would let it grow without limit. */
  private static void collect() {
    System.gc();
    for (Block block : BLOCKS.values().toArray(new Block[0])) {
      if (block.isUnreachable()) {
        forget(block);
        block.freeNow();
      }
    }
  }
}
