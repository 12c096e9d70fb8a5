package mpi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The layout of a record in a {@code ByteBuffer}. A subclass adds its fields in order, keeps their
 * offsets, and reads them through a subclass of {@link Data}. Fields are not padded, except by
 * {@link #setOffset}.
 */
public abstract class Struct {
  private record Field(Datatype type, int offset, int length) {}

  private final List<Field> fields = new ArrayList<>();
  private int end;
  private Datatype type;

  /** Makes a layout with no fields. */
  public Struct() {}

  Struct(Datatype predefined) {
    type = predefined;
  }

  /** A view of one struct in a buffer. */
  public abstract class Data extends StructData {
    /** Makes a view of no buffer, for {@link Struct#newData} to return. */
    public Data() {}
  }

  /** {@return a new view, of the subclass that has this layout's accessors} */
  protected abstract Data newData();

  /**
   * {@return the committed datatype, after which no field may be added}
   *
   * @throws MPIException if the datatype cannot be made
   */
  public final synchronized Datatype getType() throws MPIException {
    if (type == null) {
      type = Datatype.createStruct(fields.stream().mapToInt(Field::length).toArray(),
          fields.stream().mapToInt(Field::offset).toArray(),
          fields.stream().map(Field::type).toArray(Datatype[] ::new));
      type.commit();
    }
    return type;
  }

  /**
   * {@return the bytes from one struct to the next}
   *
   * @throws MPIException if the datatype cannot be made
   */
  public final int getExtent() throws MPIException {
    return Math.toIntExact(getType().extent);
  }

  /**
   * Views one struct.
   *
   * @param <T> the class of the view
   * @param buffer the structs
   * @param index which struct
   * @return the view
   * @throws MPIException if the datatype cannot be made
   */
  @Overload({"index = 0", "byte[] buffer = MPI.slice(buffer, 0)"})
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    return viewAt(buffer, Math.multiplyExact(index, getExtent()));
  }

  /**
   * Leaves a gap before the next field.
   *
   * @param offset where that field starts, in bytes
   * @return this layout
   */
  public final Struct setOffset(int offset) {
    requireOpen();
    if (offset < end) {
      throw new IllegalArgumentException(
          "offset " + offset + " is before the last field's end, " + end);
    }
    end = offset;
    return this;
  }

  /**
   * Adds an array of structs.
   *
   * @param struct an element's layout
   * @param length the number of elements
   * @return its offset in bytes
   * @throws MPIException if its datatype cannot be made
   */
  @Overload("length = 1")
  public final int addStruct(Struct struct, int length) throws MPIException {
    return addData(struct.getType(), length);
  }

  /**
   * Adds an array of any datatype.
   *
   * @param datatype an element's type
   * @param length the number of elements
   * @return its offset in bytes
   * @throws MPIException if the type was freed
   */
  @Overload("length = 1")
  public final int addData(Datatype datatype, int length) throws MPIException {
    Handle.of("Struct.addData", "datatype", datatype);
    return add(datatype, length);
  }

  @SuppressWarnings("unchecked") // The caller names the class that newData makes.
  final <T extends Data> T viewAt(ByteBuffer buffer, int offset) {
    Data data = newData();
    data.view(buffer, offset);
    return (T) data;
  }

  private int add(Datatype datatype, int length) {
    requireOpen();
    if (length < 0) {
      throw new IllegalArgumentException("a field cannot have " + length + " elements");
    }
    int offset = end;
    end = Math.toIntExact(offset + Math.multiplyExact(datatype.extent, length));
    fields.add(new Field(datatype, offset, length));
    return offset;
  }

  private void requireOpen() {
    if (type != null) {
      throw new IllegalStateException("the struct's datatype has already been made");
    }
  }

  // The generator adds its members here.
}
