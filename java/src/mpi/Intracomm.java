package mpi;

import java.nio.Buffer;

/** A communicator within one group of ranks. */
public class Intracomm extends Comm {
  Intracomm(long handle) {
    super(handle);
  }

  @Override
  public Intracomm clone() {
    return (Intracomm) super.clone();
  }

  // The generator adds its members here.
}
