package mpi;

/** A lock on one target or on all, for a {@code try} statement. Closing it unlocks. */
public final class LockEpoch implements AutoCloseable {
  private final Win win;
  private final boolean isAll;
  private final int rank;
  private boolean isOpen = true;

  LockEpoch(Win win, boolean isAll, int rank) {
    this.win = win;
    this.isAll = isAll;
    this.rank = rank;
  }

  /** It covers every target of the epoch, and keeps the lock. */
  @Binds("Win_flush")
  public void flush() throws MPIException {
    if (!isOpen) {
      throw MPIException.of(MPI.ERR_RMA_SYNC, "MPI_Win_flush", "the epoch is closed");
    }
    if (isAll) {
      win.flushAll();
    } else {
      win.flush(rank);
    }
  }

  /** A second call does nothing. */
  @Binds("Win_unlock")
  @Override
  public void close() throws MPIException {
    if (!isOpen) {
      return;
    }
    isOpen = false;
    if (isAll) {
      win.unlockAll();
    } else {
      win.unlock(rank);
    }
  }
}
