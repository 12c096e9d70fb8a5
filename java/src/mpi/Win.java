package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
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
  private static final Map<Long, Win> OPEN = new ConcurrentHashMap<>();

  private final OriginBuffers origins = new OriginBuffers();
  private final CopiedOrigins copies = new CopiedOrigins();
  private long key;
  private int ownRank;
  private boolean hasSwappedPart;
  private WinMemory memory = WinMemory.empty(1);
  private boolean isClosing;

  /** This map is also the lock for itself and the next. */
  private final Map<Integer, WinMemory> memoryOfOthers = new HashMap<>();

  private final Map<Long, Object> attached = new HashMap<>();

  /**
   * The window keeps the buffer alive.
   *
   * @param base a direct buffer, or a native segment, whose elements are bytes
   * @param size how many of its elements the window covers. It never covers more than there are.
   * @param dispUnit how many of its elements one unit of displacement is
   */
  @Binds("Win_create")
  @Overload("Buffer base; int size")
  public Win(Object base, long size, int dispUnit, Info info, Comm comm) throws MPIException {
    this(Abi.MPI_WIN_NULL);
    if (base == null && size == 0) {
      expose(WinMemory.empty(dispUnit), false, info, comm);
      return;
    }
    Region region = Region.lent("MPI_Win_create", base, true);
    // Programs declare more than they have, and never touch the excess. Nor may other ranks.
    long bytes = Math.min(inBytes(size, base), region.bytes());
    WinMemory part = new WinMemory(base, region.start(), bytes, unitInBytes(dispUnit, base));
    expose(part, bytes > 0 && isSwapped(base), info, comm);
  }

  /**
   * {@link #getBuffer} gives the memory.
   *
   * @param size a number of elements
   * @param dispUnit how many elements one unit of displacement is
   * @param base a buffer that only says what an element is. Nothing is written to it.
   * @param flavor {@link #FLAVOR_PRIVATE} or {@link #FLAVOR_SHARED}
   */
  @Binds("Win_allocate")
  public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor)
      throws MPIException {
    this(Abi.MPI_WIN_NULL);
    if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
      throw MPIException.of(MPI.ERR_RMA_FLAVOR, "MPI_Win_allocate",
          "flavor " + flavor + " is neither Win.FLAVOR_PRIVATE nor Win.FLAVOR_SHARED");
    }
    if (base == null) {
      throw Buffers.unfit("MPI_Win_allocate", "base", "is null");
    }
    long bytes = inBytes(size, base);
    int unit = unitInBytes(dispUnit, base);
    Win made = flavor == FLAVOR_SHARED ? allocateShared(bytes, unit, info, comm)
                                       : allocate(bytes, unit, info, comm);
    update(made.value());
    memory = made.memory;
    opened(comm);
  }

  private Win(long handle) {
    super(handle, Abi.MPI_WIN_NULL, MPI.ERR_WIN);
  }

  static Win of(long handle) {
    return OPEN.getOrDefault(handle, new Win(handle));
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
   * @param rank the rank, or {@link MPI#PROC_NULL} for the first whose part is not empty
   * @return the part. It is empty if this is not a shared window, and the part is out of reach.
   */
  @Binds("Win_shared_query")
  public WinMemory sharedQuery(int rank) throws MPIException {
    SharedPart found = query(rank);
    if (rank == ownRank || (found.getBaseptr() == memory.address && found.getSize() > 0)) {
      return memory;
    }
    synchronized (memoryOfOthers) {
      WinMemory part = memoryOfOthers.computeIfAbsent(rank,
          key
          -> WinMemory.mapAgain(this, found.getBaseptr(), found.getSize(), found.getDispUnit()));
      if (part == null && getAttr(MPI.WIN_CREATE_FLAVOR).equals(MPI.WIN_FLAVOR_SHARED)) {
        throw MPIException.of(MPI.ERR_NO_MEM, "MPI_Win_shared_query",
            "cannot map the " + found.getSize() + " bytes of rank " + rank);
      }
      return part == null ? WinMemory.empty(found.getDispUnit()) : part;
    }
  }

  /**
   * @param base a direct buffer or a native segment, which the window keeps alive
   * @param size how many of its elements to add
   */
  @Binds("Win_attach")
  @Overload("Buffer base; int size")
  public void attach(Object base, long size) throws MPIException {
    Region region = Region.lent("MPI_Win_attach", base, true);
    region.requireInside("MPI_Win_attach", "base", 0, inBytes(size, base));
    if (isSwapped(base)) {
      // No origin could be told, so its atomics could not be refused.
      throw Buffers.swapped("MPI_Win_attach", "base");
    }
    synchronized (memoryOfOthers) {
      attachAt(region.start(), inBytes(size, base));
      attached.put(region.start(), base);
    }
  }

  /** @param base a buffer that starts where the attached one does */
  @Binds("Win_detach")
  @Overload("Buffer base")
  public void detach(Object base) throws MPIException {
    long address = Region.lent("MPI_Win_detach", base, false).start();
    synchronized (memoryOfOthers) {
      detachAt(address);
      attached.remove(address);
    }
  }

  /** @return the epoch, which unlocks when it is closed */
  @Binds("Win_lock")
  public LockEpoch lockEpoch(int lockType, int rank, int assertion) throws MPIException {
    lock(lockType, rank, assertion);
    return new LockEpoch(this, false, rank);
  }

  /** @return the epoch, which unlocks when it is closed */
  @Binds("Win_lock_all")
  public LockEpoch lockAllEpoch(int assertion) throws MPIException {
    lockAll(assertion);
    return new LockEpoch(this, true, MPI.PROC_NULL);
  }

  /** All the window's ranks must call this. While an exception leaves, it waits only briefly. */
  @Override
  public void free() throws MPIException {
    if (isClosing) {
      throw MPIException.of(MPI.ERR_WIN, "MPI_Win_free", "win was freed while an exception left");
    }
    if (Cleanup.isUnwinding()) {
      Cleanup.detach(this, this::freeNow, getErrhandler(), this::setErrhandler);
      isClosing = true;
    } else {
      freeNow();
    }
  }

  /** It does nothing if the window is freed already. */
  @Binds("Win_free")
  @Override
  public void close() throws MPIException {
    if (!isNull() && !isClosing && !MPI.isFinalized()) {
      free();
    }
  }

  /** It saturates, so that the library refuses the size. */
  private static long inBytes(long elements, Object base) {
    int bytes = base instanceof Buffer buffer ? Element.bytesIn(buffer) : 1;
    return Math.max(-1, Math.min(elements, Long.MAX_VALUE / bytes)) * bytes;
  }

  private static int unitInBytes(int dispUnit, Object base) throws MPIException {
    long bytes = inBytes(dispUnit, base);
    if (bytes != (int) bytes) {
      throw MPIException.of(MPI.ERR_DISP, "new Win", "a unit of " + bytes + " bytes is too large");
    }
    return (int) bytes;
  }

  private static boolean isSwapped(Object base) {
    return base instanceof Buffer buffer && Element.isSwapped(buffer);
  }

  private void expose(WinMemory part, boolean isSwapped, Info info, Comm comm) throws MPIException {
    Info hints = isSwapped ? SwappedHint.addedTo(info) : info;
    create(part.address, part.getSize(), part.getDispUnit(), hints, comm);
    memory = part;
    if (isSwapped) {
      hints.free();
    }
    hasSwappedPart = Library.IS_TRANSOM ? SwappedHint.isOn(this) : isTrueAnywhere(isSwapped, comm);
  }

  private static boolean isTrueAnywhere(boolean here, Comm comm) throws MPIException {
    boolean[] anywhere = {here};
    comm.allReduce(anywhere, 1, MPI.BOOLEAN, MPI.LOR);
    return anywhere[0];
  }

  @After({"Win_create", "Win_create_dynamic"})
  private void opened(Comm comm) throws MPIException {
    ownRank = comm.getRank();
    key = value();
    OPEN.put(key, this);
  }

  /**
   * Another library may hand out private memory, whose views could not outlive the window. If it
   * did so on any rank, all ranks make the window again over memory that Java owns.
   */
  @After("Win_allocate*")
  static void takeMemory(String function, Win win, long baseptr, long size, int dispUnit, Info info,
      Comm comm) throws MPIException {
    WinMemory part = WinMemory.mapAgain(win, baseptr, size, dispUnit);
    if (!isTrueAnywhere(part == null, comm)) {
      win.memory = part;
      win.opened(comm);
      return;
    }
    win.freeNow();
    if (function.endsWith("shared") && comm.getSize() > 1) {
      throw MPIException.of(MPI.ERR_RMA_SHARED, function, "a rank could not map its memory");
    }
    win.expose(WinMemory.allocate(size, dispUnit), false, info, comm);
  }

  private void requireOrder(String function, Datatype type) throws MPIException {
    if (hasSwappedPart && type != null && type.hasByteOrder) {
      throw Buffers.swapped(function, "the buffer that a rank made the window over");
    }
  }

  /** Follows a call that proves a lock epoch is open, so that a local flush is allowed. */
  @After({"Win_lock", "Win_flush", "Win_flush_local"})
  private void trimOrigins(int rank) throws MPIException {
    if (origins.isOverdue() && rank != MPI.PROC_NULL) {
      long retired = origins.retire();
      MPIException.check("MPI_Win_flush_local_all", Native.MPI_Win_flush_local_all(value()));
      origins.release(retired);
    }
  }

  @After({"Win_flush_all", "Win_flush_local_all"})
  private void trimOrigins() throws MPIException {
    trimOrigins(ownRank);
  }

  @After("Win_free")
  private void releaseMemory() {
    origins.release(origins.retire());
    synchronized (memoryOfOthers) {
      memoryOfOthers.values().forEach(WinMemory::blank);
      memoryOfOthers.clear();
      attached.clear();
    }
    memory.blank();
    memory = WinMemory.empty(1);
    OPEN.remove(key, this);
  }

  // The generator adds its members here.
}
