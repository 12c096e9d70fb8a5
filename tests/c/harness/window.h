/* A window of the running scenario's flavour, on `comm`. */
#pragma once

#include "harness.h"

/* The static or stack memory that one scenario's windows may take in all. */
enum { ARENA_BYTES = 3 << 20 };

typedef struct {
  MPI_Win win;
  void *base;
  MPI_Aint bytes;
  int unit;
  MPI_Aint *addresses; /* Of every rank's memory, in a dynamic window. */
  int *units;
} Window;

/* Collective. Every rank's memory is zero by the time any rank returns. */
Window open_window(MPI_Aint count, int unit);
Window open_window_with_info(MPI_Aint count, int unit, MPI_Info info);
void close_window(Window *window);

/* The displacement of the target's element number `index`, whatever the flavour. */
MPI_Aint at(const Window *window, int target, MPI_Aint index);

/* In a lock-all epoch, makes all ranks' operations and local stores visible to all. */
void settle(const Window *window);

/* The group of one rank of `comm`. The caller frees it. */
MPI_Group group_of(int member);

void reset_arena(char *stack);
