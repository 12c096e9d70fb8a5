package mpi;

import java.nio.Buffer;

/**
 * Lets programs that mention MPI's file I/O compile. Transom does not implement it, so opening a
 * file throws {@link MPI#ERR_UNSUPPORTED_OPERATION}.
 */
public final class File extends Handle {
  /**
   * Always throws.
   *
   * @param comm the ranks that share the file
   * @param filename its path
   * @param amode how it is used
   * @throws MPIException always
   */
  public File(Comm comm, String filename, int amode) throws MPIException {
    this(comm, filename, amode, MPI.INFO_NULL);
  }

  /**
   * Always throws.
   *
   * @param comm the ranks that share the file
   * @param filename its path
   * @param amode how it is used
   * @param info hints
   * @throws MPIException always
   */
  public File(Comm comm, String filename, int amode, Info info) throws MPIException {
    super(Abi.MPI_FILE_NULL, Abi.MPI_FILE_NULL, MPI.ERR_FILE);
    throw MPIException.unsupported("MPI_File_open");
  }

  /** {@return nothing, since no file can be opened} */
  public FileView getView() {
    throw Arguments.unchecked(MPIException.unsupported("MPI_File_get_view"));
  }

  // The generator adds its members here.
}
