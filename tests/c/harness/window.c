#include "window.h"

static _Alignas(16) char static_arena[ARENA_BYTES];
static char *arena;
static MPI_Aint arena_used;

void reset_arena(char *stack) {
  arena = flavor == STACK ? stack : static_arena;
  arena_used = 0;
}

/* Windows lie back to back, so that they share pages with each other. */
static void *take_from_arena(MPI_Aint bytes) {
  char *memory = arena + arena_used;
  arena_used += (bytes + 15) / 16 * 16;
  CHECK(arena_used <= ARENA_BYTES);
  return memory;
}

static void *own_memory(MPI_Aint bytes) {
  if (flavor & (STATIC | STACK)) return take_from_arena(bytes);
  if (flavor != ALLOC_MEM) return malloc(bytes);
  void *memory;
  MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
  return memory;
}

static void attach_and_publish(Window *window) {
  MPI_Aint address;
  if (window->bytes > 0) MPI_Win_attach(window->win, window->base, window->bytes);
  MPI_Get_address(window->base, &address);
  window->addresses = malloc(ranks * sizeof(MPI_Aint));
  window->units = malloc(ranks * sizeof(int));
  MPI_Allgather(&address, 1, MPI_AINT, window->addresses, 1, MPI_AINT, comm);
  MPI_Allgather(&window->unit, 1, MPI_INT, window->units, 1, MPI_INT, comm);
}

Window open_window_with_info(MPI_Aint count, int unit, MPI_Info info) {
  Window window = {.bytes = count * unit, .unit = unit};
  if (flavor == ALLOCATE) {
    MPI_Win_allocate(window.bytes, unit, info, comm, &window.base, &window.win);
  } else if (flavor == SHARED) {
    MPI_Win_allocate_shared(window.bytes, unit, info, comm, &window.base, &window.win);
  } else if (flavor == DYNAMIC) {
    window.base = own_memory(window.bytes);
    MPI_Win_create_dynamic(info, comm, &window.win);
    attach_and_publish(&window);
  } else {
    window.base = own_memory(window.bytes);
    MPI_Win_create(window.base, window.bytes, unit, info, comm, &window.win);
  }
  if (window.bytes > 0) memset(window.base, 0, window.bytes);
  MPI_Barrier(comm);
  return window;
}

Window open_window(MPI_Aint count, int unit) {
  return open_window_with_info(count, unit, MPI_INFO_NULL);
}

void close_window(Window *window) {
  if (flavor == DYNAMIC) {
    MPI_Barrier(comm);
    if (window->bytes > 0) MPI_Win_detach(window->win, window->base);
  }
  MPI_Win_free(&window->win);
  CHECK(window->win == MPI_WIN_NULL);
  if (flavor == ALLOC_MEM) MPI_Free_mem(window->base);
  if (flavor & (HEAP | DYNAMIC)) free(window->base);
  free(window->addresses);
  free(window->units);
}

MPI_Aint at(const Window *window, int target, MPI_Aint index) {
  if (!window->addresses) return index;
  return MPI_Aint_add(window->addresses[target], index * window->units[target]);
}

void settle(const Window *window) {
  MPI_Win_flush_all(window->win);
  MPI_Win_sync(window->win);
  MPI_Barrier(comm);
  MPI_Win_sync(window->win);
}

MPI_Group group_of(int member) {
  MPI_Group all, one;
  MPI_Comm_group(comm, &all);
  MPI_Group_incl(all, 1, &member, &one);
  MPI_Group_free(&all);
  return one;
}
