package mpi;

import java.nio.ByteBuffer;

/** Reads and writes the fields of one struct in a buffer. */
abstract class StructData {
  private ByteBuffer bytes;
  private int start;

  final void view(ByteBuffer buffer, int offset) {
    bytes = buffer;
    start = offset;
  }

  /** {@return a buffer that starts at this struct} */
  public final ByteBuffer getBuffer() {
    return MPI.slice(bytes, start);
  }

  /**
   * Views an element of an array of structs.
   *
   * @param <S> an element's layout
   * @param <D> the class of its view
   * @param struct an element's layout
   * @param field the offset that adding the field returned
   * @param index which element
   * @return the view
   */
  @Overload("index = 0")
  protected final <S extends Struct, D extends Struct.Data> D getData(
      S struct, int field, int index) {
    try {
      return struct.viewAt(bytes, start + field + index * struct.getExtent());
    } catch (MPIException failure) {
      throw Arguments.unchecked(failure);
    }
  }

  /**
   * Views a field of any datatype.
   *
   * @param type the field's type
   * @param field the offset that adding the field returned
   * @return a buffer that starts at the field
   */
  protected final ByteBuffer getBuffer(Datatype type, int field) {
    return MPI.slice(bytes, start + field);
  }

  /**
   * Views an element of an array of any datatype.
   *
   * @param type an element's type
   * @param field the offset that adding the field returned
   * @param index which element
   * @return a buffer that starts at the element
   * @throws MPIException if the type was freed
   */
  protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
    Handle.of("Struct.Data.getBuffer", "type", type);
    return getBuffer(type, Math.toIntExact(field + index * type.extent));
  }

  // The generator adds its members here.
}
