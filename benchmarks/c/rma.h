/* Rank 0 makes one kind of call on rank 1, `batch` times for each synchronisation. */
#pragma once

#include "layout.h"

enum {
  PUT,
  GET,
  ACCUMULATE,
  GET_ACCUMULATE,
  FETCH_AND_OP,
  COMPARE_AND_SWAP,
  RPUT,
  RGET,
  RACCUMULATE,
  RGET_ACCUMULATE,
  NO_CALL
};

/* Those before LOCK work inside one long lock-all epoch. */
enum { FLUSH, FLUSH_LOCAL, FLUSH_ALL, NO_SYNC, LOCK, SHARED_LOCK, LOCK_ALL, FENCE, POST_START };

enum { SUM, MAX, BOR, BXOR, REPLACE, NO_OP };
enum { TARGET = 1 };

typedef struct {
  int call, sync, operation, batch;
  MPI_Op op;
  Layout origin, target;
  Window window;
  MPI_Aint margin; /* Bytes of the window on each side of the data. */
  MPI_Group other;
  char *data, *result;
  uint64_t iterations; /* So far. */
} Transfer;

/* The timed loops. They are in rma_loop.c, unless another language supplies them. */
void act_as_origin(const Transfer *t, long iterations);
void act_as_target(const Transfer *t, long iterations);
