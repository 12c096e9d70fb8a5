package mpi;

/** The part of a file that a rank sees. Transom has no file I/O: see {@link File}. */
public final class FileView {
  private final long disp;
  private final Datatype etype;
  private final Datatype filetype;
  private final String datarep;

  /**
   * Describes a view.
   *
   * @param disp where it starts, in bytes
   * @param etype the unit of access
   * @param filetype the pattern that tiles the file
   * @param datarep the name of the encoding
   */
  public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
    this.disp = disp;
    this.etype = etype;
    this.filetype = filetype;
    this.datarep = datarep;
  }

  /** {@return where the view starts, in bytes} */
  public long getDisp() {
    return disp;
  }

  /** {@return the unit of access} */
  public Datatype getEType() {
    return etype;
  }

  /** {@return the pattern that tiles the file} */
  public Datatype getFileType() {
    return filetype;
  }

  /** {@return the name of the encoding} */
  public String getDataRep() {
    return datarep;
  }
}
