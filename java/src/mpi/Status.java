package mpi;

import java.nio.ByteBuffer;

/** The source, tag and size of a message. */
public final class Status {
  static final int BYTES = 32;

  private static final int SOURCE = 0;
  private static final int TAG = 1;
  private static final int ERROR = 2;

  private final int[] fields = new int[BYTES / Integer.BYTES];
  private int index = MPI.UNDEFINED;

  /** Makes a status for the setters to fill. */
  public Status() {}

  /** One of several statuses that a call on many requests gave. */
  Status(int[] statuses, int position, int index) {
    System.arraycopy(statuses, position * fields.length, fields, 0, fields.length);
    this.index = index;
  }

  /** {@return the rank of the sender} */
  public int getSource() {
    return fields[SOURCE];
  }

  /** {@return the tag of the message} */
  public int getTag() {
    return fields[TAG];
  }

  /** {@return the error code of this operation, after a call that completed several} */
  public int getError() {
    return fields[ERROR];
  }

  /** {@return the request's place in the array that was waited on, or {@link MPI#UNDEFINED}} */
  public int getIndex() {
    return index;
  }

  /**
   * Sets how many basic elements the status reports.
   *
   * @param datatype the type of an item
   * @param count the number of elements
   * @throws MPIException if an argument is unfit, or the call returns an error
   */
  public void setElementsX(Datatype datatype, Count count) throws MPIException {
    if (count == null) {
      throw Arguments.isNull("MPI_Status_set_elements_x", "count");
    }
    setLargeElements(datatype, count.getCount());
  }

  void load(Call call, long slot) {
    for (int i = 0; i < fields.length; i++) {
      fields[i] = call.intAt(slot + i * Integer.BYTES);
    }
  }

  void store(ByteBuffer frame, int offset) {
    for (int i = 0; i < fields.length; i++) {
      frame.putInt(offset + i * Integer.BYTES, fields[i]);
    }
  }

  // The generator adds its members here.
}
