package mpi;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The memory behind {@link MPI#newIntBuffer} and its kin. The library shares only whole pages, so
 * small buffers are slices of a block. A slice keeps its block reachable.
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

  /** {@code starts} has a bit where each slice starts, in units of the alignment. */
  private record Block(long address, int bytes, BitSet starts, PhantomReference<?> whole) {}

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

  /** How far into a buffer of this pool an address is, or 0. */
  static synchronized long bytesBefore(long address) {
    Map.Entry<Long, Block> entry = BLOCKS.floorEntry(address);
    if (entry == null || address - entry.getKey() >= entry.getValue().bytes) {
      return 0;
    }
    int offset = (int) (address - entry.getKey());
    return offset
        - Math.max(0, entry.getValue().starts.previousSetBit(offset / ALIGNMENT)) * ALIGNMENT;
  }

  /** The library has no shared memory until it starts, so later buffers get new blocks. */
  @After({"Init", "Init_thread", "Session_init"})
  static synchronized void closeEarlyBlocks() {
    Arrays.fill(OPEN, null);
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
    // The collector cannot see this memory, so a quiet heap would let it grow without limit.
    if (liveBytes + bytes > nextCollection) {
      System.gc();
      List.copyOf(BLOCKS.values()).forEach(BufferPool::freeIfUnreachable);
      nextCollection = Math.max(FIRST_COLLECTION, 2 * (liveBytes + bytes));
    }
    long address;
    try {
      // Other libraries allow these calls neither at any time nor from every thread.
      address = Library.IS_TRANSOM ? MPI.allocMem(bytes, MPI.INFO_NULL) : Native.malloc(bytes);
    } catch (MPIException refused) {
      address = 0;
    }
    if (address == 0) {
      throw new OutOfMemoryError("no room for a direct buffer of " + bytes + " bytes");
    }
    ByteBuffer whole = (ByteBuffer) Native.newView(address, bytes);
    Block block = new Block(address, bytes, new BitSet(), new PhantomReference<>(whole, null));
    BLOCKS.put(address, block);
    liveBytes += bytes;
    CLEANER.register(whole, () -> freeIfUnreachable(block));
    return whole;
  }

  private static synchronized void freeIfUnreachable(Block block) {
    if (block.whole.refersTo(null) && BLOCKS.remove(block.address, block)) {
      liveBytes -= block.bytes;
      if (Library.IS_TRANSOM) {
        Native.MPI_Free_mem(block.address);
      } else {
        Native.free(block.address);
      }
    }
  }
}
