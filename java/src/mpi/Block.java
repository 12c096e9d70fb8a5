package mpi;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** One allocation of the {@link BufferPool}, which is returned once no buffer is in it. */
final class Block {
  /** Where Java's buffers are. */
  final long address;

  final int bytes;

  /** Where each slice starts, in units of the pool's alignment. */
  final BitSet starts = new BitSet();

  /** Where the library knows the same pages as memory that other ranks can map, or 0. */
  private long shared;

  private PhantomReference<ByteBuffer> whole;
  private Cleaner.Cleanable cleanable;

  Block(int bytes) {
    this.bytes = bytes;
    shared = canShare() ? allocMem(bytes) : 0;
    address = shared != 0 ? shared : Native.mapPrivate(bytes);
    if (address == 0) {
      throw new OutOfMemoryError("no room for a direct buffer of " + bytes + " bytes");
    }
    starts.set(0);
  }

  /** Makes the one buffer on which the block's life depends. */
  ByteBuffer open() {
    ByteBuffer buffer = (ByteBuffer) Native.newView(address, bytes);
    whole = new PhantomReference<>(buffer, null);
    cleanable = BufferPool.CLEANER.register(buffer, this::free);
    return buffer;
  }

  boolean isUnreachable() {
    return whole.refersTo(null);
  }

  /** Does not wait for the cleaner's thread. */
  void freeNow() {
    cleanable.clean();
  }

  long sharedAddress() {
    return shared != 0 ? shared : address;
  }

  /** Moves a block from before start-up onto shared pages. No thread may be storing to it. */
  void share() {
    if (shared == 0 && canShare()) {
      long pages = allocMem(bytes);
      Native.memcpy(pages, address, bytes);
      if (Native.mapOver(pages, bytes, address)) {
        shared = pages;
      } else {
        Native.MPI_Free_mem(pages);
      }
    }
  }

  private void free() {
    BufferPool.forget(this);
    if (address != shared) {
      Native.unmap(address, bytes);
    }
    if (shared != 0) {
      Native.MPI_Free_mem(shared);
    }
  }

  /** Other libraries allow MPI_Free_mem neither after MPI_Finalize nor from every thread. */
  private static boolean canShare() {
    return Library.IS_TRANSOM && Library.isRunning();
  }

  private static long allocMem(int bytes) {
    try {
      long memory = MPI.allocMem(bytes, MPI.INFO_NULL);
      Native.memset(memory, 0, bytes);
      return memory;
    } catch (MPIException refused) {
      throw(OutOfMemoryError) new OutOfMemoryError(refused.getMessage()).initCause(refused);
    }
  }
}
