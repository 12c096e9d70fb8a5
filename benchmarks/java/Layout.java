import java.nio.ByteBuffer;
import java.util.function.IntToLongFunction;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** Where the elements of one transfer lie, and the datatype that says so. */
final class Layout {
  enum Shape { CONTIGUOUS, VECTOR, PATCH, SCATTERED }

  private interface Store {
    void put(ByteBuffer memory, int at, long value);
  }

  enum Element {
    DOUBLE(MPI.DOUBLE, 8, ByteBuffer::putDouble),
    FLOAT(MPI.FLOAT, 4, ByteBuffer::putFloat),
    INT64(MPI.LONG, 8, ByteBuffer::putLong),
    INT(MPI.INT, 4, (memory, at, value) -> memory.putInt(at, (int) value)),
    SHORT(MPI.SHORT, 2, (memory, at, value) -> memory.putShort(at, (short) value)),
    CHAR(MPI.BYTE, 1, (memory, at, value) -> memory.put(at, (byte) value));

    final Datatype type;
    final int size;
    final Store store;

    Element(Datatype type, int size, Store store) {
      this.type = type;
      this.size = size;
      this.store = store;
    }
  }

  final Element element;
  final Datatype type;
  final int count;
  final int bytes;
  private final int[] places;

  Layout(Row row, Shape shape) throws MPIException {
    element = row.choice("type", Element.DOUBLE);
    int elements = row.number("count", row.number("bytes", element.size) / element.size);
    places = new int[elements];
    if (shape == Shape.CONTIGUOUS) {
      placeInBlocks(elements, 0);
      type = element.type;
    } else if (shape == Shape.SCATTERED) {
      for (int i = 1; i < elements; i++) {
        places[i] = places[i - 1] + 2 + (int) Long.remainderUnsigned(scramble(i), 13);
      }
      type = Datatype.createIndexedBlock(1, places, element.type);
    } else {
      int block = shape == Shape.PATCH ? (int) Math.sqrt(elements) : row.number("block", 1);
      int stride = shape == Shape.PATCH ? 4 * block : row.number("stride", 2);
      placeInBlocks(block, stride);
      type = Datatype.createVector(elements / block, block, stride, element.type);
    }
    type.commit();
    count = shape == Shape.CONTIGUOUS ? elements : 1;
    bytes = (places[elements - 1] + 1) * element.size;
  }

  /** The memory of `batch` transfers whose elements have these values, with zeros in the gaps. */
  ByteBuffer spread(int batch, IntToLongFunction values) {
    ByteBuffer memory = MPI.newByteBuffer(batch * bytes);
    for (int i = 0; i < batch * places.length; i++) {
      int at = i / places.length * bytes + places[i % places.length] * element.size;
      element.store.put(memory, at, values.applyAsLong(i));
    }
    return memory;
  }

  private void placeInBlocks(int block, int stride) {
    for (int i = 0; i < places.length; i++) {
      places[i] = i / block * stride + i % block;
    }
  }

  private static long scramble(long value) {
    for (int round = 0; round < 2; round++) {
      value = (value ^ value >>> 31) * 0x9e3779b97f4a7c15L;
    }
    return value ^ value >>> 29;
  }
}
