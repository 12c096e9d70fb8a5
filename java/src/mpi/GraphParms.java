package mpi;

/** A graph, in the form that {@link Intracomm#createGraph} takes. */
public final class GraphParms {
  private final int[] index;
  private final int[] edges;

  GraphParms(int[] index, int[] edges) {
    this.index = index;
    this.edges = edges;
  }

  /** {@return the number of nodes} */
  public int getIndexCount() {
    return index.length;
  }

  /**
   * {@return how many edges the nodes up to one have together}
   *
   * @param i the node
   */
  public int getIndex(int i) {
    return index[i];
  }

  /** {@return the number of edges} */
  public int getEdgeCount() {
    return edges.length;
  }

  /**
   * {@return the node that an edge leads to}
   *
   * @param i the edge
   */
  public int getEdge(int i) {
    return edges[i];
  }
}
