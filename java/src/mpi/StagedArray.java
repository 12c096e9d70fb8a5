package mpi;

import java.lang.reflect.Array;
import java.nio.Buffer;

/** A native copy of the part of a heap array that a blocking call uses. */
final class StagedArray {
  private final Object array;
  private final Element element;
  private final Access access;
  private final int first;
  private final int count;
  private final long copy;
  private final long address;

  /** A second copy, kept if there are gaps, which another thread may be writing to. Or 0. */
  private final long original;

  private StagedArray(
      Call call, Object array, Element element, int offset, Access access, Span span) {
    this.array = array;
    this.element = element;
    boolean arrivesInOrder = span.unit() != 0 && span.unit() % element.bytes == 0;
    this.access = access == Access.RECEIVE && !arrivesInOrder ? Access.UPDATE : access;
    long start = (long) offset * element.bytes;
    first = (int) ((start + span.low()) / element.bytes);
    count = element.covering(start + span.high()) - first;
    long bytes = (long) count * element.bytes;
    copy = call.memory(bytes);
    address = copy + start - (long) first * element.bytes;
    if (this.access != Access.RECEIVE) {
      element.load(array, first, count, copy);
    }
    original = access == Access.READ || span.isDense() ? 0 : call.memory(bytes);
    if (original != 0) {
      Native.memcpy(original, copy, bytes);
    }
  }

  /** {@code data} is anything but a direct buffer or null. */
  static StagedArray of(Call call, String parameter, Object data, Access access, Span span)
      throws MPIException {
    String function = call.function();
    if (!(data instanceof Buffer buffer)) {
      Element element = Element.ofArray(data);
      if (element == null) {
        throw Buffers.unfit(function, parameter,
            "is a " + data.getClass().getTypeName() + ", not a buffer or a flat primitive array");
      }
      requireInside(function, parameter, span, 0, (long) Array.getLength(data) * element.bytes);
      return new StagedArray(call, data, element, 0, access, span);
    }
    int offset = buffer.hasArray() ? buffer.arrayOffset() : 0;
    int elementBytes = Element.bytesIn(buffer);
    requireInside(function, parameter, span, (long) offset * elementBytes, Buffers.bytesIn(buffer));
    if (!buffer.hasArray() && access != Access.READ) {
      throw buffer.isReadOnly()
          ? Buffers.readOnly(function, parameter)
          : Buffers.unfit(function, parameter, "is a view of a heap ByteBuffer: pass that buffer");
    }
    Object array = buffer.hasArray()
        ? buffer.array()
        : Element.copyOf(buffer, (int) ((span.high() + elementBytes - 1) / elementBytes));
    return new StagedArray(call, array, Element.ofArray(array), offset, access, span);
  }

  private static void requireInside(String function, String parameter, Span span, long bytesBefore,
      long bytes) throws MPIException {
    if (span.low() < -bytesBefore || span.high() > bytes) {
      throw Buffers.overrun(function, parameter, span.low(), span.high(), bytes);
    }
  }

  /** Where the buffer's first element would be. */
  long address() {
    return address;
  }

  void copyBack(Call call, long status) throws MPIException {
    if (access == Access.RECEIVE) {
      long bytes = call.slot();
      MPIException.check(call.function(), Native.MPI_Get_count_c(status, Abi.MPI_BYTE, bytes));
      element.store(array, first, Math.min(count, element.covering(call.longAt(bytes))), copy);
    } else if (original != 0) {
      element.storeChanged(array, first, count, copy, original);
    } else if (access == Access.UPDATE) {
      element.store(array, first, count, copy);
    }
  }
}
