package mpi;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One rank's part of a window, for loads and stores.
 *
 * <p>Memory that the library allocated is reached through a mapping of Java's own, which lasts as
 * long as any view does. Once the window is freed, such a view holds private zeroes.
 */
public final class WinMemory {
  /** What must stay reachable for the memory to stay mapped. */
  private final Object owner;

  final long address;

  /** The size in bytes. */
  @Getter private final long size;

  /** The bytes in one unit of displacement. */
  @Getter private final int dispUnit;

  private ByteBuffer whole;

  /** Releases the view of the library's memory once it is unreachable. */
  private record Mapping(long view) {}

  WinMemory(Object owner, long address, long size, int dispUnit) {
    this.owner = owner;
    this.address = address;
    this.size = size;
    this.dispUnit = dispUnit;
  }

  static WinMemory empty(int dispUnit) {
    return new WinMemory(null, 0, 0, dispUnit);
  }

  static WinMemory allocate(long size, int dispUnit) {
    long address = Native.calloc(Math.max(size, 1), 1);
    if (address == 0) {
      throw new OutOfMemoryError("no room for a window of " + size + " bytes");
    }
    Object owner = new Object();
    BufferPool.CLEANER.register(owner, () -> Native.free(address));
    return new WinMemory(owner, address, size, dispUnit);
  }

  /** Returns null if the memory cannot be mapped a second time. */
  static WinMemory mapAgain(Win win, long original, long size, int dispUnit) {
    long view = size == 0 ? 0 : Native.holdView(win.value(), original, size, Native.ZEROES_get());
    if (view == 0) {
      return size == 0 ? empty(dispUnit) : null;
    }
    Mapping mapping = new Mapping(view);
    BufferPool.CLEANER.register(mapping, () -> Native.releaseView(view));
    return new WinMemory(mapping, Native.viewAddress(view), size, dispUnit);
  }

  /**
   * {@return all of the memory, in the machine's byte order}
   *
   * @throws MPIException if it is larger than a buffer can be
   */
  public synchronized ByteBuffer getBuffer() throws MPIException {
    if (size > Integer.MAX_VALUE) {
      throw MPIException.of(MPI.ERR_VALUE_TOO_LARGE, "WinMemory.getBuffer",
          size + " bytes do not fit one buffer: ask for a part, by offset and length");
    }
    if (whole == null) {
      whole = view(0, (int) size);
    }
    return MPI.slice(whole, 0);
  }

  /**
   * Views a part of the memory, which may be past 2 GiB.
   *
   * @param offset the first byte
   * @param length the number of bytes
   * @return the part, in the machine's byte order
   * @throws MPIException if the part is not inside the memory
   */
  public ByteBuffer getBuffer(long offset, int length) throws MPIException {
    if (offset < 0 || length < 0 || offset > size - length) {
      throw MPIException.of(MPI.ERR_RMA_RANGE, "WinMemory.getBuffer",
          length + " bytes at offset " + offset + " are outside a memory of " + size + " bytes");
    }
    return size <= Integer.MAX_VALUE
        ? getBuffer().slice((int) offset, length).order(ByteOrder.nativeOrder())
        : view(offset, length);
  }

  /**
   * Views all of the memory, of any size. It needs JDK 22 or later.
   *
   * @param <S> {@code MemorySegment}, which this package cannot name
   * @return the segment
   */
  @SuppressWarnings("unchecked")
  public <S> S getSegment() {
    return (S) Segments.view(address, size, owner);
  }

  /** Gives the shared pages back when the window is freed. */
  void blank() {
    if (owner instanceof Mapping mapping) {
      Native.blankView(mapping.view());
      Reference.reachabilityFence(owner);
    }
  }

  private ByteBuffer view(long offset, int length) {
    if (length == 0) {
      return MPI.newByteBuffer(0);
    }
    ByteBuffer view = (ByteBuffer) Native.newView(address + offset, length);
    // The cleaner holds its action, and so the owner, until the view and all its slices are gone.
    Object kept = owner;
    BufferPool.CLEANER.register(view, () -> Reference.reachabilityFence(kept));
    return view.order(ByteOrder.nativeOrder());
  }
}
