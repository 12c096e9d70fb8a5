package mpi;

/** A communicator whose ranks form a graph. */
public final class GraphComm extends Intracomm {
  GraphComm(long handle) {
    super(handle);
  }

  @Override
  public GraphComm clone() {
    return (GraphComm) super.clone();
  }

  private DistGraphNeighbors describe(int[] sources, int[] sourceWeights, int[] destinations,
      int[] destinationWeights) throws MPIException {
    boolean isWeighted = distGraphDegrees()[2] != 0;
    return new DistGraphNeighbors(
        sources, sourceWeights, destinations, destinationWeights, isWeighted);
  }

  // The generator adds its members here.
}
