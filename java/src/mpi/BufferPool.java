package mpi;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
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

  /** Other libraries allow MPI_Alloc_mem neither before MPI_Init nor from every thread. */
  private static final boolean USES_ALLOC_MEM = MPI.getLibVersion().startsWith("Transom");

  private static final TreeMap<Long, Block> BLOCKS = new TreeMap<>();

  /** The block of each size that is being carved. Its position is the first free byte. */
  private static final ByteBuffer[] OPEN = new ByteBuffer[BLOCK_BYTES.length];

  private static long liveBytes;
  private static long nextCollection = FIRST_COLLECTION;

  private BufferPool() {}

  private static final class Block implements Runnable {
    final long address;
    final int bytes;
    final PhantomReference<ByteBuffer> buffer;
    final Cleaner.Cleanable cleanable;

    /** Where each slice starts, in units of the alignment. */
    final BitSet starts = new BitSet();

    Block(long address, ByteBuffer whole) {
      this.address = address;
      bytes = whole.capacity();
      buffer = new PhantomReference<>(whole, null);
      cleanable = CLEANER.register(whole, this);
      starts.set(0);
    }

    @Override
    public void run() {
      forget(this);
      if (USES_ALLOC_MEM) {
        Native.MPI_Free_mem(address);
      } else {
        Native.free(address);
      }
    }
  }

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
    Map.Entry<Long, Block> entry = BLOCKS.floorEntry(address);
    if (entry == null || address - entry.getKey() >= entry.getValue().bytes) {
      return 0;
    }
    int offset = (int) (address - entry.getKey());
    return offset - entry.getValue().starts.previousSetBit(offset / ALIGNMENT) * ALIGNMENT;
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
    long address = USES_ALLOC_MEM ? allocMem(bytes) : Native.malloc(bytes);
    if (address == 0) {
      throw new OutOfMemoryError("no room for a direct buffer of " + bytes + " bytes");
    }
    ByteBuffer whole = (ByteBuffer) Native.newView(address, bytes);
    BLOCKS.put(address, new Block(address, whole));
    liveBytes += bytes;
    return whole;
  }

  /** The collector cannot see this memory, so a quiet heap would let it grow without limit. */
  private static void collect() {
    System.gc();
    for (Block block : BLOCKS.values().toArray(new Block[0])) {
      if (block.buffer.refersTo(null)) {
        forget(block);
        block.cleanable.clean();
      }
    }
  }

  private static synchronized void forget(Block block) {
    if (BLOCKS.remove(block.address, block)) {
      liveBytes -= block.bytes;
    }
  }

  private static long allocMem(int bytes) {
    try (Call call = Call.begin("MPI_Alloc_mem")) {
      long address = call.slot();
      call.finish(Native.MPI_Alloc_mem(bytes, Abi.MPI_INFO_NULL, address));
      return call.longAt(address);
    } catch (MPIException refused) {
      throw(OutOfMemoryError) new OutOfMemoryError(refused.getMessage()).initCause(refused);
    }
  }
}
