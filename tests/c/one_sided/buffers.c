/* Unusual buffers, counts and memory. */
#include <stddef.h>

#include "window.h"

SCENARIO(bottom_as_origin, EVERY_FLAVOR) {
  Window w = open_window(2, sizeof(int));
  int on_stack = rank + 1, *on_heap = malloc(sizeof(int));
  MPI_Aint addresses[2];
  MPI_Datatype both;
  *on_heap = -on_stack;
  MPI_Get_address(&on_stack, &addresses[0]);
  MPI_Get_address(on_heap, &addresses[1]);
  CHECK(MPI_Aint_add(addresses[0], MPI_Aint_diff(addresses[1], addresses[0])) == addresses[1]);
  MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &both);
  MPI_Type_commit(&both);
  MPI_Win_fence(0, w.win);
  MPI_Put(MPI_BOTTOM, 1, both, next, at(&w, next, 0), 2, MPI_INT, w.win);
  MPI_Win_fence(0, w.win);
  MPI_Get(MPI_BOTTOM, 1, both, rank, at(&w, rank, 0), 2, MPI_INT, w.win);
  MPI_Win_fence(0, w.win);
  CHECK(on_stack == previous + 1 && *on_heap == -on_stack);
  MPI_Type_free(&both);
  close_window(&w);
  free(on_heap);
}

SCENARIO(structs_keep_their_gaps, EVERY_FLAVOR) {
  typedef struct {
    char tag, left_out;
    double mass;
    short charge;
  } Particle;
  enum { COUNT = 700 };
  Window w = open_window(COUNT, sizeof(Particle));
  const Particle *mine = w.base;
  const MPI_Aint offsets[] = {offsetof(Particle, tag), offsetof(Particle, mass),
                              offsetof(Particle, charge)};
  Particle sent[COUNT];
  MPI_Datatype type;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, offsets,
                         (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT}, &type);
  MPI_Type_commit(&type);
  for (int i = 0; i < COUNT; i++) sent[i] = (Particle){'p', 'x', i + 0.5, (short)rank};
  MPI_Win_fence(0, w.win);
  MPI_Put(sent, COUNT, type, next, at(&w, next, 0), COUNT, type, w.win);
  MPI_Win_fence(0, w.win);
  for (int i = 0; i < COUNT; i++) {
    CHECK(mine[i].tag == 'p' && mine[i].left_out == 0);
    CHECK(mine[i].mass == i + 0.5 && mine[i].charge == previous);
  }
  MPI_Type_free(&type);
  close_window(&w);
}

/* As with a send and a receive, the side that receives may have room to spare. */
SCENARIO(receiver_with_room_to_spare, EVERY_FLAVOR | PROMISE) {
  Window w = open_window(4, sizeof(int));
  const int sent[4] = {1, 2, 3, 4};
  int fetched[4] = {-1, -1, -1, -1};
  MPI_Win_fence(0, w.win);
  MPI_Put(sent, 2, MPI_INT, next, at(&w, next, 0), 4, MPI_INT, w.win);
  MPI_Win_fence(0, w.win);
  MPI_Get(fetched, 4, MPI_INT, next, at(&w, next, 0), 3, MPI_INT, w.win);
  MPI_Win_fence(0, w.win);
  CHECK(memcmp(fetched, (int[]){1, 2, 0, -1}, sizeof fetched) == 0);
  close_window(&w);
}

SCENARIO(large_count_forms, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  const MPI_Aint place = at(&w, next, 0);
  const int two = 2;
  int seen[4];
  MPI_Request requests[4];
  MPI_Win_lock_all(0, w.win);
  MPI_Put_c(&two, 1, MPI_INT, next, place, 1, MPI_INT, w.win);
  MPI_Win_flush(next, w.win);
  MPI_Accumulate_c(&two, 1, MPI_INT, next, place, 1, MPI_INT, MPI_SUM, w.win);
  MPI_Raccumulate_c(&two, 1, MPI_INT, next, place, 1, MPI_INT, MPI_SUM, w.win, &requests[0]);
  MPI_Get_accumulate_c(&two, 1, MPI_INT, &seen[0], 1, MPI_INT, next, place, 1, MPI_INT, MPI_SUM,
                       w.win);
  MPI_Rget_accumulate_c(&two, 1, MPI_INT, &seen[1], 1, MPI_INT, next, place, 1, MPI_INT, MPI_SUM,
                        w.win, &requests[1]);
  MPI_Win_flush(next, w.win);
  MPI_Get_c(&seen[2], 1, MPI_INT, next, place, 1, MPI_INT, w.win);
  MPI_Win_flush(next, w.win);
  MPI_Rput_c(&two, 1, MPI_INT, next, place, 1, MPI_INT, w.win, &requests[2]);
  MPI_Win_flush(next, w.win);
  MPI_Rget_c(&seen[3], 1, MPI_INT, next, place, 1, MPI_INT, w.win, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  MPI_Win_unlock_all(w.win);
  CHECK(memcmp(seen, (int[]){6, 8, 10, 2}, sizeof seen) == 0);
  close_window(&w);
}

/* Far more small operations than any queue holds, in both directions, with one flush. */
SCENARIO(flood_of_small_operations, EVERY_FLAVOR | PROMISE) {
  enum { COUNT = 30000 };
  Window w = open_window(COUNT, sizeof(int));
  int *sent = malloc(COUNT * sizeof(int)), *fetched = calloc(COUNT, sizeof(int));
  MPI_Win_lock_all(0, w.win);
  for (int i = 0; i < COUNT; i++) {
    sent[i] = i + rank;
    MPI_Put(&sent[i], 1, MPI_INT, next, at(&w, next, i), 1, MPI_INT, w.win);
  }
  MPI_Win_flush(next, w.win);
  for (int i = 0; i < COUNT; i++)
    MPI_Get(&fetched[i], 1, MPI_INT, next, at(&w, next, i), 1, MPI_INT, w.win);
  MPI_Win_unlock_all(w.win);
  CHECK(memcmp(sent, fetched, COUNT * sizeof(int)) == 0);
  close_window(&w);
  free(sent);
  free(fetched);
}

/* Both see the same memory, and freeing the upper one leaves the lower one working. */
SCENARIO(window_over_a_window, EVERY_FLAVOR) {
  enum { COUNT = 10000, SKIPPED = 1500, INDEX = 3000 };
  Window w = open_window(COUNT, sizeof(int));
  int *mine = w.base, value = rank + 1, seen = 0;
  MPI_Win upper;
  MPI_Win_create(mine + SKIPPED, (COUNT - 2 * SKIPPED) * sizeof(int), sizeof(int), MPI_INFO_NULL,
                 comm, &upper);
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, upper);
  MPI_Put(&value, 1, MPI_INT, next, INDEX, 1, MPI_INT, upper);
  MPI_Win_unlock(next, upper);
  MPI_Win_lock_all(0, w.win);
  MPI_Get(&seen, 1, MPI_INT, next, at(&w, next, SKIPPED + INDEX), 1, MPI_INT, w.win);
  MPI_Win_flush(next, w.win);
  CHECK_EQUAL(seen, value);
  MPI_Win_free(&upper);
  MPI_Accumulate(&value, 1, MPI_INT, next, at(&w, next, SKIPPED + INDEX), 1, MPI_INT, MPI_SUM,
                 w.win);
  settle(&w);
  CHECK_EQUAL(mine[SKIPPED + INDEX], 2 * (previous + 1));
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}
