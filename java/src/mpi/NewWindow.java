package mpi;

import java.nio.Buffer;

/** A window that the library has just made, with this rank's memory. */
record NewWindow(long handle, int rank, WinMemory memory, boolean hasSwappedPart) {
  /** The size and the unit count elements of the buffer. */
  static NewWindow create(Buffer base, long size, int dispUnit, Info info, Comm comm)
      throws MPIException {
    String function = "MPI_Win_create";
    if (base == null && size == 0) {
      return over(WinMemory.empty(dispUnit), false, info, comm);
    }
    Buffers.whole(function, "base", base, true);
    // Programs declare more than they have, and never touch the excess. Nor may other ranks.
    long bytes = TypeLayout.times(Math.min(size, base.capacity()), Element.bytesIn(base));
    WinMemory memory = WinMemory.over(base, bytes, unitInBytes(function, base, dispUnit));
    return over(memory, bytes > 0 && Element.isSwapped(base), info, comm);
  }

  /** The size and the unit count elements of the sample. */
  static NewWindow allocateLike(Buffer sample, long size, int dispUnit, Info info, Comm comm,
      int flavor) throws MPIException {
    String function = "MPI_Win_allocate";
    if (flavor != Win.FLAVOR_PRIVATE && flavor != Win.FLAVOR_SHARED) {
      throw MPIException.of(MPI.ERR_RMA_FLAVOR, function,
          "flavor " + flavor + " is neither Win.FLAVOR_PRIVATE nor Win.FLAVOR_SHARED");
    }
    if (sample == null) {
      throw Buffers.unfit(function, "base", "is null");
    }
    return allocate(TypeLayout.times(size, Element.bytesIn(sample)),
        unitInBytes(function, sample, dispUnit), info, comm, flavor == Win.FLAVOR_SHARED);
  }

  static NewWindow allocate(long bytes, int dispUnit, Info info, Comm comm, boolean isShared)
      throws MPIException {
    String function = isShared ? "MPI_Win_allocate_shared" : "MPI_Win_allocate";
    Library.requireRunning(function);
    long hints = Handle.of(function, "info", info);
    long ranks = Handle.of(function, "comm", comm);
    try (Call call = Call.begin(function)) {
      long base = call.slot();
      long win = call.slot();
      call.finish(isShared
              ? Native.MPI_Win_allocate_shared(bytes, dispUnit, hints, ranks, base, win)
              : Native.MPI_Win_allocate(bytes, dispUnit, hints, ranks, base, win));
      WinMemory memory = WinMemory.mapAgain(call.longAt(base), bytes, dispUnit);
      // Another library may hand out private memory, whose views could not outlive the window.
      // If it did so on any rank, all ranks make the window again over memory that Java owns.
      int[] isMapped = {memory == null ? 0 : 1};
      comm.allReduce(isMapped, 1, MPI.INT, MPI.MIN);
      if (isMapped[0] == 1) {
        return new NewWindow(call.longAt(win), comm.getRank(), memory, false);
      }
      call.finish(Native.MPI_Win_free(win));
      if (isShared && comm.getSize() > 1) {
        throw MPIException.of(MPI.ERR_RMA_SHARED, function, "a rank could not map its memory");
      }
      return over(WinMemory.allocate(bytes, dispUnit), false, info, comm);
    }
  }

  static NewWindow dynamic(Info info, Comm comm) throws MPIException {
    String function = "MPI_Win_create_dynamic";
    Library.requireRunning(function);
    try (Call call = Call.begin(function)) {
      long win = call.slot();
      call.finish(Native.MPI_Win_create_dynamic(
          Handle.of(function, "info", info), Handle.of(function, "comm", comm), win));
      return new NewWindow(call.longAt(win), comm.getRank(), WinMemory.empty(1), false);
    }
  }

  private static NewWindow over(WinMemory memory, boolean isSwapped, Info info, Comm comm)
      throws MPIException {
    String function = "MPI_Win_create";
    Library.requireRunning(function);
    try (Call call = Call.begin(function)) {
      long win = call.slot();
      call.finish(Native.MPI_Win_create(memory.address(), memory.getSize(), memory.getDispUnit(),
          Handle.of(function, "info", info), Handle.of(function, "comm", comm), win));
      boolean[] anyIsSwapped = {isSwapped};
      comm.allReduce(anyIsSwapped, 1, MPI.BOOLEAN, MPI.LOR);
      return new NewWindow(call.longAt(win), comm.getRank(), memory, anyIsSwapped[0]);
    }
  }

  private static int unitInBytes(String function, Buffer buffer, int dispUnit) throws MPIException {
    long bytes = (long) dispUnit * Element.bytesIn(buffer);
    if (bytes != (int) bytes) {
      throw MPIException.of(MPI.ERR_DISP, function, "a unit of " + bytes + " bytes is too large");
    }
    return (int) bytes;
  }
}
