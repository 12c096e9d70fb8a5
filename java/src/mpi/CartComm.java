package mpi;

/** A communicator whose ranks form a grid. */
public final class CartComm extends Intracomm {
  CartComm(long handle) {
    super(handle);
  }

  @Override
  public CartComm clone() {
    return (CartComm) super.clone();
  }

  // The generator adds its members here.
}
