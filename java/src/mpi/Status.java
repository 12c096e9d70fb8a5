package mpi;

/** The source, tag and size of a message. */
public final class Status {
  static final int BYTES = 32;

  private static final int FIELDS = BYTES / Integer.BYTES;
  private static final int SOURCE = 0;
  private static final int TAG = 1;
  private static final int ERROR = 2;

  final int[] fields = new int[FIELDS];

  /** The request's place in the array that was waited on, or {@link MPI#UNDEFINED}. */
  @Getter private final int index;

  /** Makes a status for the setters to fill. */
  public Status() {
    this(MPI.UNDEFINED);
  }

  Status(int index) {
    this.index = index;
  }

  /** With no {@code indices}, there is one for each request. Null for the count UNDEFINED. */
  static Status[] arrayAt(long address, int count, int[] indices) {
    if (count == MPI.UNDEFINED) {
      return null;
    }
    int[] all = Call.intsAt(address, count * FIELDS);
    Status[] statuses = new Status[count];
    for (int i = 0; i < count; i++) {
      statuses[i] = new Status(indices == null ? i : indices[i]);
      System.arraycopy(all, i * FIELDS, statuses[i].fields, 0, FIELDS);
    }
    return statuses;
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

  // The generator adds its members here.
}
