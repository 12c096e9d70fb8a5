package mpi;

/** The shape of a grid, and this rank's place in it. */
public final class CartParms {
  private final int[] dims;
  private final int[] periods;
  private final int[] coords;

  CartParms(int[] dims, int[] periods, int[] coords) {
    this.dims = dims;
    this.periods = periods;
    this.coords = coords;
  }

  /** {@return the number of dimensions} */
  public int getDimCount() {
    return dims.length;
  }

  /**
   * {@return the number of ranks along a dimension}
   *
   * @param i the dimension
   */
  public int getDim(int i) {
    return dims[i];
  }

  /**
   * {@return whether a dimension wraps around}
   *
   * @param i the dimension
   */
  public boolean getPeriod(int i) {
    return periods[i] != 0;
  }

  /**
   * {@return one coordinate of this rank}
   *
   * @param i the dimension
   */
  public int getCoord(int i) {
    return coords[i];
  }
}
