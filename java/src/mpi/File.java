package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A file that the ranks of a communicator have opened together. By default, its errors throw. */
public final class File extends Handle implements AutoCloseable {
  /** The library may be using the buffer of a split collective on a file that was dropped. */
  private static final Map<Long, File> OPEN = new ConcurrentHashMap<>();

  private FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");
  private boolean isClosing;
  private long key;

  /** The split collective in progress. */
  private Held split = new Held();

  private long splitAddress;

  private File(long handle) {
    super(handle, Abi.MPI_FILE_NULL, MPI.ERR_FILE);
  }

  static File of(long handle) {
    return OPEN.getOrDefault(handle, new File(handle));
  }

  /** {@return the arguments of the last {@code setView}} */
  public FileView getView() {
    return view;
  }

  /**
   * Closes the file unless that is done. All its ranks must call this. While an exception leaves a
   * {@code try} statement, it waits for them only briefly.
   *
   * @throws MPIException if data could not be written, or the call gives another error
   */
  @Override
  public void close() throws MPIException {
    if (isNull() || isClosing) {
      return;
    }
    isClosing = Cleanup.isUnwinding();
    if (isClosing) {
      Cleanup.detach(this, this::closeAndForget, getErrhandler(), this::setErrhandler);
    } else {
      closeAndForget();
    }
  }

  /** A close that reports lost data still ends the handle. */
  private void closeAndForget() throws MPIException {
    try {
      closeNow();
    } finally {
      if (isNull()) {
        OPEN.remove(key, this);
        split.release();
      }
    }
  }

  @After("File_open")
  private void opened() {
    key = value();
    OPEN.put(key, this);
  }

  @After("File_set_view")
  private void rememberView(long disp, Datatype etype, Datatype filetype, String datarep) {
    view = new FileView(disp, etype, filetype, datarep);
  }

  /** The one before is still here if its end failed. */
  private void beginSplit(Held operation, long address) throws MPIException {
    split.release();
    split = operation;
    splitAddress = address;
  }

  private void endSplit() throws MPIException {
    split.finish();
  }

  // The generator adds its members here.
}
