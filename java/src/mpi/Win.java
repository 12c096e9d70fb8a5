package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Memory that other ranks read and write with one-sided calls. */
public final class Win extends Attributed implements Freeable, AutoCloseable {
  /** Kept for programs that name it. {@link #isNull} tells whether a window is freed. */
  public static final int WIN_NULL = 0;

  /** New memory for this rank. */
  public static final int FLAVOR_PRIVATE = 0;

  /** New memory that the ranks of one host share. */
  public static final int FLAVOR_SHARED = 1;

  /** Other ranks may use a window that this one has dropped, so only freeing lets it go. */
  private static final Set<Win> OPEN = ConcurrentHashMap.newKeySet();

  private final OriginBuffers origins = new OriginBuffers();
  private final int ownRank;
  private final boolean hasSwappedPart;
  private WinMemory memory;
  private boolean isClosing;

  /** This map is also the lock for itself and the next. */
  private final Map<Integer, WinMemory> memoryOfOthers = new HashMap<>();

  private final Map<Long, Buffer> attached = new HashMap<>();

  /**
   * Makes a window over a buffer, which it keeps alive.
   *
   * @param base a direct buffer
   * @param size how many of its elements the window covers. It never covers more than there are.
   * @param dispUnit how many of its elements one unit of displacement is
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param comm the ranks that make the window together
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
    this(NewWindow.create(base, size, dispUnit, info, comm));
  }

  /**
   * Makes a window over new memory, which {@link #getBuffer} gives.
   *
   * @param size a number of elements
   * @param dispUnit how many elements one unit of displacement is
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param comm the ranks that make the window together
   * @param base a buffer that only says what an element is. Nothing is written to it.
   * @param flavor {@link #FLAVOR_PRIVATE} or {@link #FLAVOR_SHARED}
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor)
      throws MPIException {
    this(NewWindow.allocateLike(base, size, dispUnit, info, comm, flavor));
  }

  /**
   * Makes a dynamic window, whose displacements come from {@link MPI#getAddress}.
   *
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param comm the ranks that make the window together
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public Win(Info info, Comm comm) throws MPIException {
    this(NewWindow.dynamic(info, comm));
  }

  private Win(NewWindow made) {
    super(made.handle(), Abi.MPI_WIN_NULL, MPI.ERR_WIN);
    ownRank = made.rank();
    memory = made.memory();
    hasSwappedPart = made.hasSwappedPart();
    OPEN.add(this);
  }

  /**
   * Makes a window over new memory, which {@link #getMemory} gives.
   *
   * @param bytes the size of this rank's part, which may be over 2 GiB
   * @param dispUnit the bytes in one unit of displacement
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param comm the ranks that make the window together
   * @return the window
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public static Win allocate(long bytes, int dispUnit, Info info, Comm comm) throws MPIException {
    return new Win(NewWindow.allocate(bytes, dispUnit, info, comm, false));
  }

  /**
   * Makes a window over new memory, which the ranks reach through {@link #sharedQuery}.
   *
   * @param bytes the size of this rank's part, which may be over 2 GiB
   * @param dispUnit the bytes in one unit of displacement
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param comm the ranks that make the window together
   * @return the window
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public static Win allocateShared(long bytes, int dispUnit, Info info, Comm comm)
      throws MPIException {
    return new Win(NewWindow.allocate(bytes, dispUnit, info, comm, true));
  }

  /**
   * {@return this rank's part of the window, which is empty for a dynamic one}
   *
   * @throws MPIException if the window was freed
   */
  public WinMemory getMemory() throws MPIException {
    live("Win.getMemory");
    return memory;
  }

  /**
   * {@return this rank's part of the window, in the machine's byte order}
   *
   * @throws MPIException if the window was freed, or the part is larger than a buffer can be
   */
  public ByteBuffer getBuffer() throws MPIException {
    return getMemory().getBuffer();
  }

  /**
   * Finds another rank's part of the window, for loads and stores.
   *
   * @param rank the rank, or {@link MPI#PROC_NULL} for the first whose part is not empty
   * @return the part. It is empty if this is not a shared window, and the part is out of reach.
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public WinMemory sharedQuery(int rank) throws MPIException {
    try (Call call = Call.begin("MPI_Win_shared_query")) {
      long size = call.slot();
      long unit = call.slot();
      long base = call.slot();
      call.finish(Native.MPI_Win_shared_query(live(call.function()), rank, size, unit, base));
      if (rank == ownRank || (call.longAt(base) == memory.address() && call.longAt(size) > 0)) {
        return memory;
      }
      synchronized (memoryOfOthers) {
        WinMemory part = memoryOfOthers.computeIfAbsent(rank,
            key -> WinMemory.mapAgain(call.longAt(base), call.longAt(size), call.intAt(unit)));
        if (part == null && getAttr(MPI.WIN_CREATE_FLAVOR).equals(MPI.WIN_FLAVOR_SHARED)) {
          throw MPIException.of(MPI.ERR_NO_MEM, call.function(),
              "cannot map the " + call.longAt(size) + " bytes of rank " + rank);
        }
        return part == null ? WinMemory.empty(call.intAt(unit)) : part;
      }
    }
  }

  /**
   * Adds a buffer to a dynamic window, which keeps it alive.
   *
   * @param base a direct buffer
   * @param size how many of its elements to add
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public void attach(Buffer base, int size) throws MPIException {
    String function = "MPI_Win_attach";
    long win = live(function);
    long address = BufferPool.exposed(Buffers.whole(function, "base", base, true));
    long bytes = (long) size * Element.bytesIn(base);
    if (Element.isSwapped(base)) {
      // No origin could be told, so its atomics could not be refused.
      throw Buffers.swapped(function, "base");
    }
    if (size > base.capacity()) {
      throw Buffers.overrun(function, "base", 0, bytes, Buffers.bytesIn(base));
    }
    synchronized (memoryOfOthers) {
      MPIException.check(function, Native.MPI_Win_attach(win, address, bytes));
      attached.put(address, base);
    }
  }

  /**
   * Removes a buffer from a dynamic window.
   *
   * @param base a buffer that starts where the attached one does
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public void detach(Buffer base) throws MPIException {
    String function = "MPI_Win_detach";
    long win = live(function);
    long address = BufferPool.exposed(Buffers.whole(function, "base", base, false));
    synchronized (memoryOfOthers) {
      MPIException.check(function, Native.MPI_Win_detach(win, address));
      attached.remove(address);
    }
  }

  /**
   * Locks one target until the epoch is closed.
   *
   * @param lockType {@link MPI#LOCK_SHARED} or {@link MPI#LOCK_EXCLUSIVE}
   * @param rank the target
   * @param assertion 0 or {@link MPI#MODE_NOCHECK}
   * @return the epoch
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public LockEpoch lockEpoch(int lockType, int rank, int assertion) throws MPIException {
    lock(lockType, rank, assertion);
    return new LockEpoch(this, false, rank);
  }

  /**
   * Takes a shared lock on every target until the epoch is closed.
   *
   * @param assertion 0 or {@link MPI#MODE_NOCHECK}
   * @return the epoch
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public LockEpoch lockAllEpoch(int assertion) throws MPIException {
    lockAll(assertion);
    return new LockEpoch(this, true, MPI.PROC_NULL);
  }

  /** All the window's ranks must call this. While an exception leaves, it waits only briefly. */
  @Override
  public void free() throws MPIException {
    if (Cleanup.isUnwinding()) {
      Cleanup.detach(this::freeNow, getErrhandler(), this::setErrhandler);
      isClosing = true;
    } else {
      freeNow();
    }
  }

  /**
   * Frees the window unless that is done. All its ranks must call this, or {@link #free}.
   *
   * @throws MPIException if the call returns an error
   */
  @Override
  public void close() throws MPIException {
    if (!isNull() && !isClosing && !MPI.isFinalized()) {
      free();
    }
  }

  /**
   * Makes a key for the attributes of windows.
   *
   * @return the key
   * @throws MPIException if the call returns an error
   */
  public static int createKeyval() throws MPIException {
    return AttributeCalls.WIN.createKey();
  }

  /**
   * Frees a key.
   *
   * @param keyval the key
   * @throws MPIException if the call returns an error
   */
  public static void freeKeyval(int keyval) throws MPIException {
    AttributeCalls.WIN.freeKey(keyval);
  }

  @Override
  AttributeCalls attributeCalls() {
    return AttributeCalls.WIN;
  }

  @Override
  Object predefinedAttribute(int keyval, long value) {
    if (keyval == MPI.WIN_BASE) {
      return value;
    }
    if (keyval != MPI.WIN_SIZE) {
      return super.predefinedAttribute(keyval, value);
    }
    long bytes = Call.peekLong(value);
    return bytes == (int) bytes ? (Object) (int) bytes : (Object) bytes;
  }

  private void requireOrder(String function, Datatype type) throws MPIException {
    if (hasSwappedPart && type != null && type.hasByteOrder) {
      throw Buffers.swapped(function, "the buffer that a rank made the window over");
    }
  }

  /** Follows a call that proves a lock epoch is open, so that a local flush is allowed. */
  private void trimOrigins(int rank) throws MPIException {
    if (origins.isOverdue() && rank != MPI.PROC_NULL) {
      long retired = origins.retire();
      MPIException.check("MPI_Win_flush_local_all", Native.MPI_Win_flush_local_all(value()));
      origins.release(retired);
    }
  }

  private void releaseMemory() {
    origins.release(origins.retire());
    synchronized (memoryOfOthers) {
      memoryOfOthers.values().forEach(WinMemory::blank);
      memoryOfOthers.clear();
      attached.clear();
    }
    memory.blank();
    memory = WinMemory.empty(1);
    OPEN.remove(this);
  }

  // The generator adds its members here.
}
