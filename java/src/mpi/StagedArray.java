package mpi;

/** A native copy of the part of a heap array that an operation uses. */
final class StagedArray {
  /** Where the data's first element would be. */
  final long address;

  private final Object array;
  private final Element element;
  private final boolean isWritten;

  /** Whether the call fills the copy from its start, so that nothing need be loaded. */
  private final boolean arrivesInOrder;

  private final int first;
  private final int count;
  private final long copy;

  /** A second copy, kept if there are gaps, which another thread may be writing to. Or 0. */
  private final long original;

  StagedArray(Call call, Region region, long low, long high, Datatype type, int facts) {
    array = region.array();
    element = Element.ofArray(array);
    isWritten = (facts & Buffers.WRITTEN) != 0;
    first = (int) ((region.start() + low) / element.bytes);
    count = element.covering(region.start() + high) - first;
    long bytes = (long) count * element.bytes;
    copy = call.memory(bytes);
    address = copy + region.start() - (long) first * element.bytes;
    arrivesInOrder =
        (facts & Buffers.RECEIVES) != 0 && address == copy && type.isWhole(element.bytes);
    if (!arrivesInOrder) {
      element.load(array, first, count, copy);
    }
    original = !isWritten || (facts & Buffers.DENSE) != 0 ? 0 : call.memory(bytes);
    if (original != 0) {
      Native.memcpy(original, copy, bytes);
    }
    call.held.staged.add(this);
  }

  void copyBack(Call call, long status) {
    if (arrivesInOrder) {
      Native.MPI_Get_count_c(status, Abi.MPI_BYTE, call.bounds);
      element.store(
          array, first, Math.min(count, element.covering(call.longAt(call.bounds))), copy);
    } else if (original != 0) {
      element.storeChanged(array, first, count, copy, original);
    } else if (isWritten) {
      element.store(array, first, count, copy);
    }
  }
}
