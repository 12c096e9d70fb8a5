package mpi;

/** A communicator between two groups of ranks. */
public final class Intercomm extends Comm {
  Intercomm(long handle) {
    super(handle);
  }

  @Override
  public Intercomm clone() {
    return (Intercomm) super.clone();
  }

  // The generator adds its members here.
}
