#include "benchmark.h"

int window_flavor(void) { return choice_setting("window", "allocate shared create dynamic"); }

Window open_window(MPI_Aint bytes) {
  Window w = {.flavor = window_flavor(), .starts = zeroed_memory(ranks * sizeof(MPI_Aint))};
  if (w.flavor == ALLOCATE) {
    MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.base, &w.win);
  } else if (w.flavor == SHARED) {
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.base, &w.win);
  } else if (w.flavor == CREATE) {
    w.base = zeroed_memory(bytes);
    MPI_Win_create(w.base, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
  } else {
    MPI_Aint address;
    w.base = zeroed_memory(bytes);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
    MPI_Win_attach(w.win, w.base, bytes);
    MPI_Get_address(w.base, &address);
    MPI_Allgather(&address, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
  }
  if (w.flavor <= SHARED) memset(w.base, 0, bytes);
  MPI_Barrier(MPI_COMM_WORLD);
  return w;
}

void close_window(Window *window) {
  if (window->flavor == DYNAMIC) MPI_Win_detach(window->win, window->base);
  MPI_Win_free(&window->win);
  if (window->flavor >= CREATE) free(window->base);
  free(window->starts);
}

void begin_local_access(const Window *window) {
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window->win);
}

void end_local_access(const Window *window) {
  MPI_Win_unlock(rank, window->win);
  MPI_Barrier(MPI_COMM_WORLD);
}
