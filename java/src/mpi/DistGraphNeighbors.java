package mpi;

/** This rank's edges in a distributed graph. */
public final class DistGraphNeighbors {
  private final int[] sources;
  private final int[] sourceWeights;
  private final int[] destinations;
  private final int[] destinationWeights;
  private final boolean isWeighted;

  DistGraphNeighbors(int[] sources, int[] sourceWeights, int[] destinations,
      int[] destinationWeights, boolean isWeighted) {
    this.sources = sources;
    this.sourceWeights = sourceWeights;
    this.destinations = destinations;
    this.destinationWeights = destinationWeights;
    this.isWeighted = isWeighted;
  }

  /** {@return the number of edges that arrive} */
  public int getInDegree() {
    return sources.length;
  }

  /** {@return the number of edges that leave} */
  public int getOutDegree() {
    return destinations.length;
  }

  /** {@return whether the edges have weights} */
  public boolean isWeighted() {
    return isWeighted;
  }

  /**
   * {@return the rank that an edge comes from}
   *
   * @param i the arriving edge
   */
  public int getSource(int i) {
    return sources[i];
  }

  /**
   * {@return the weight of an edge}
   *
   * @param i the arriving edge
   */
  public int getSourceWeight(int i) {
    return sourceWeights[i];
  }

  /**
   * {@return the rank that an edge leads to}
   *
   * @param i the leaving edge
   */
  public int getDestination(int i) {
    return destinations[i];
  }

  /**
   * {@return the weight of an edge}
   *
   * @param i the leaving edge
   */
  public int getDestinationWeight(int i) {
    return destinationWeights[i];
  }
}
