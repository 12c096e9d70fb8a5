package mpi;

/**
 * The layout of an item. As in Open MPI, the getters count elements of the primitive type that it
 * was built from, which is {@code byte} for structs and pairs, while the factories take bytes
 * wherever C does.
 */
public final class Datatype extends Attributed implements Freeable, Cloneable {
  final Element element;
  final TypeLayout layout;

  /** False if every value is a single byte. */
  final boolean hasByteOrder;

  private Datatype(long handle, Element element, TypeLayout layout, boolean hasByteOrder) {
    super(handle, Abi.MPI_DATATYPE_NULL, MPI.ERR_TYPE);
    this.element = element;
    this.layout = layout;
    this.hasByteOrder = hasByteOrder;
  }

  Datatype(long handle, Element element) {
    this(handle, element, TypeLayout.primitive(element.bytes), element.bytes > 1);
  }

  static Datatype none() {
    Datatype none = new Datatype(Abi.MPI_DATATYPE_NULL, Element.BYTE);
    none.allowNull();
    return none;
  }

  static Datatype complex(long handle, Element part) {
    return new Datatype(handle, part, TypeLayout.primitive(2 * part.bytes), true);
  }

  static Datatype pair(long handle, Element value) {
    return new Datatype(handle, Element.BYTE, TypeLayout.pair(value.bytes), true);
  }

  /**
   * {@return the lower bound, in base elements}
   *
   * @throws MPIException if the type was freed, or the result does not fit an {@code int}
   */
  public int getLb() throws MPIException {
    return inElements("MPI_Type_get_extent", layout.lb());
  }

  /**
   * {@return the distance from one item to the next, in base elements}
   *
   * @throws MPIException if the type was freed, or the result does not fit an {@code int}
   */
  public int getExtent() throws MPIException {
    return inElements("MPI_Type_get_extent", layout.extent());
  }

  /**
   * {@return where the data starts, in base elements}
   *
   * @throws MPIException if the type was freed, or the result does not fit an {@code int}
   */
  public int getTrueLb() throws MPIException {
    return inElements("MPI_Type_get_true_extent", layout.trueLb());
  }

  /**
   * {@return the span of the data, in base elements}
   *
   * @throws MPIException if the type was freed, or the result does not fit an {@code int}
   */
  public int getTrueExtent() throws MPIException {
    return inElements("MPI_Type_get_true_extent", layout.trueExtent());
  }

  /**
   * {@return the amount of data, in base elements}
   *
   * @throws MPIException if the type was freed, or the result does not fit an {@code int}
   */
  public int getSize() throws MPIException {
    return inElements("MPI_Type_size", layout.size());
  }

  /** Is {@link #dup} without the checked exception. */
  @Override
  public Datatype clone() {
    try {
      return dup();
    } catch (MPIException failure) {
      throw Arguments.unchecked(failure);
    }
  }

  /**
   * Makes a key for the attributes of datatypes.
   *
   * @return the key
   * @throws MPIException if the call returns an error
   */
  public static int createKeyval() throws MPIException {
    return AttributeCalls.TYPE.createKey();
  }

  /**
   * Frees a key.
   *
   * @param keyval the key
   * @throws MPIException if the call returns an error
   */
  public static void freeKeyval(int keyval) throws MPIException {
    AttributeCalls.TYPE.freeKey(keyval);
  }

  @Override
  AttributeCalls attributeCalls() {
    return AttributeCalls.TYPE;
  }

  private int inElements(String function, long bytes) throws MPIException {
    Handle.of(function, "datatype", this);
    long elements = bytes / element.bytes;
    if (elements != (int) elements) {
      throw MPIException.of(MPI.ERR_VALUE_TOO_LARGE, function, elements + " does not fit an int");
    }
    return (int) elements;
  }

  private Datatype derive(long handle) throws MPIException {
    return new Datatype(handle, element, TypeLayout.of(handle), hasByteOrder);
  }

  private Datatype inherit(Datatype duplicate) {
    copyAttributesTo(duplicate);
    return duplicate;
  }

  // The generator adds its members here.
}
