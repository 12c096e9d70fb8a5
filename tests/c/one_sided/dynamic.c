/* Attaching and detaching. */
#include <unistd.h>

#include "window.h"

static MPI_Win open_dynamic(void) {
  MPI_Win win;
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  return win;
}

static MPI_Aint address_on_next(const void *memory) {
  MPI_Aint mine, theirs;
  MPI_Get_address(memory, &mine);
  MPI_Sendrecv(&mine, 1, MPI_AINT, previous, 0, &theirs, 1, MPI_AINT, next, 0, comm,
               MPI_STATUS_IGNORE);
  return theirs;
}

SCENARIO(attach_errors, ONCE | PROMISE) {
  char memory[100];
  MPI_Win win = open_dynamic();
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Win_attach(win, memory + 20, 20), MPI_SUCCESS);
  CHECK_ERROR(MPI_Win_attach(win, memory + 39, 10), MPI_ERR_RMA_ATTACH);
  CHECK_ERROR(MPI_Win_attach(win, memory, 21), MPI_ERR_RMA_ATTACH);
  CHECK_ERROR(MPI_Win_attach(win, memory, 100), MPI_ERR_RMA_ATTACH);
  CHECK_ERROR(MPI_Win_attach(win, memory + 60, -1), MPI_ERR_SIZE);
  CHECK_ERROR(MPI_Win_attach(win, memory + 40, 20), MPI_SUCCESS);
  CHECK(MPI_Win_detach(win, memory + 21) != MPI_SUCCESS);
  CHECK_ERROR(MPI_Win_detach(win, memory + 20), MPI_SUCCESS);
  CHECK(MPI_Win_detach(win, memory + 20) != MPI_SUCCESS);
  CHECK_ERROR(MPI_Win_free(&win), MPI_SUCCESS); /* This detaches the rest. */
}

SCENARIO(attach_needs_a_dynamic_window, FIXED | PROMISE) {
  Window w = open_window(1, 1);
  char memory[8];
  MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Win_attach(w.win, memory, sizeof memory), MPI_ERR_RMA_FLAVOR);
  CHECK_ERROR(MPI_Win_detach(w.win, memory), MPI_ERR_RMA_FLAVOR);
  close_window(&w);
}

/* Only the target may know its regions, so the error can come as late as the flush. */
static int put_and_flush(MPI_Win win, MPI_Aint address, int value) {
  const int code = MPI_Put(&value, 1, MPI_INT, next, address, 1, MPI_INT, win);
  return code != MPI_SUCCESS ? code : MPI_Win_flush(next, win);
}

SCENARIO(access_outside_any_region, ONCE | PROMISE) {
  enum { COUNT = 8192, MIDDLE = COUNT / 2 };
  int *memory = calloc(COUNT + 1, sizeof(int));
  MPI_Win win = open_dynamic();
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_attach(win, memory, COUNT * sizeof(int));
  const MPI_Aint middle = address_on_next(memory + MIDDLE), end = address_on_next(memory + COUNT);
  MPI_Win_lock_all(0, win);
  for (int i = 1; i <= 500; i++) CHECK_ERROR(put_and_flush(win, middle, i), MPI_SUCCESS);
  CHECK_ERROR(put_and_flush(win, end - 2, -1), MPI_ERR_RMA_RANGE);
  MPI_Barrier(comm);
  MPI_Win_detach(win, memory);
  MPI_Barrier(comm);
  CHECK_ERROR(put_and_flush(win, middle, -1), MPI_ERR_RMA_RANGE);
  CHECK_ERROR(MPI_Win_unlock_all(win), MPI_SUCCESS);
  MPI_Win_free(&win);
  CHECK(memory[MIDDLE] == 500 && memory[COUNT - 1] == 0 && memory[COUNT] == 0);
  free(memory);
}

/* MPI_Win_complete does not wait for the target, so from another host the refusal can come later.
 */
SCENARIO(late_refusal_leaves_a_window_that_can_be_freed, ONCE | PROMISE) {
  int memory = 0, errors = 0;
  MPI_Win win = open_dynamic();
  MPI_Group origin = group_of(previous), target = group_of(next);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_attach(win, &memory, sizeof memory);
  const MPI_Aint address = address_on_next(&memory);
  for (int value = 1; value <= 2; value++) {
    MPI_Win_post(origin, 0, win);
    MPI_Win_start(target, 0, win);
    errors += MPI_Put(&value, 1, MPI_INT, next, address, 1, MPI_INT, win) != MPI_SUCCESS;
    errors += MPI_Win_complete(win) != MPI_SUCCESS;
    MPI_Win_wait(win);
    if (value == 1) MPI_Win_detach(win, &memory);
    MPI_Barrier(comm);
  }
  if (MPI_Win_free(&win) != MPI_SUCCESS) {
    errors++;
    CHECK_ERROR(MPI_Win_free(&win), MPI_SUCCESS);
  }
  CHECK(errors == 1 && memory == 1);
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
}

/* malloc tends to give the same address again, where a stale mapping would swallow the put. */
SCENARIO(attach_again_within_an_epoch, ONCE) {
  enum { COUNT = 50000, MIDDLE = COUNT / 2 };
  MPI_Win win = open_dynamic();
  MPI_Win_lock_all(0, win);
  for (int round = 1; round <= 8; round++) {
    int *memory = calloc(COUNT, sizeof(int));
    MPI_Win_attach(win, memory, COUNT * sizeof(int));
    const MPI_Aint middle = address_on_next(memory + MIDDLE);
    for (int i = 0; i < 50; i++) put_and_flush(win, middle, round);
    MPI_Barrier(comm);
    MPI_Win_sync(win);
    MPI_Win_detach(win, memory);
    CHECK_EQUAL(memory[MIDDLE], round);
    free(memory);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}

SCENARIO(a_hundred_thousand_regions, ONCE | PROMISE) {
  enum { REGIONS = 100000, SPACING = 3, PRIME = 7919 };
  int *memory = calloc(REGIONS, SPACING * sizeof(int));
  MPI_Win win = open_dynamic();
  for (long i = 0; i < REGIONS; i++)
    MPI_Win_attach(win, memory + i * PRIME % REGIONS * SPACING, sizeof(int));
  const MPI_Aint first = address_on_next(memory);
  MPI_Win_fence(0, win);
  for (size_t i = 0; i < REGIONS; i += 97) {
    MPI_Put(&ranks, 1, MPI_INT, next, MPI_Aint_add(first, i * SPACING * sizeof(int)), 1, MPI_INT,
            win);
  }
  MPI_Win_fence(0, win);
  for (size_t i = 0; i < REGIONS; i++) {
    CHECK_EQUAL(memory[i * SPACING], i % 97 ? 0 : ranks);
    MPI_Win_detach(win, memory + i * SPACING);
  }
  MPI_Win_free(&win);
  free(memory);
}

/* The displacement is MPI_BOTTOM, and the type has the addresses of two regions. */
SCENARIO(one_type_over_two_regions, ONCE) {
  int on_stack = 0, *on_heap = calloc(1, sizeof(int)), sent[2] = {rank + 1, -rank - 1};
  MPI_Win win = open_dynamic();
  MPI_Win_attach(win, &on_stack, sizeof(int));
  MPI_Win_attach(win, on_heap, sizeof(int));
  MPI_Aint addresses[2];
  addresses[0] = address_on_next(&on_stack);
  addresses[1] = address_on_next(on_heap);
  MPI_Datatype both;
  MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &both);
  MPI_Type_commit(&both);
  MPI_Win_fence(0, win);
  MPI_Put(sent, 2, MPI_INT, next, (MPI_Aint)MPI_BOTTOM, 1, both, win);
  MPI_Win_fence(0, win);
  CHECK(on_stack == previous + 1 && *on_heap == -on_stack);
  MPI_Type_free(&both);
  MPI_Win_free(&win);
  free(on_heap);
}

/* Weak, so that the other scenarios still load on an MPI without these. */
#pragma weak MPIX_Put_notify
#pragma weak MPIX_Win_set_num_notify
#pragma weak MPIX_Win_get_notify_value

SCENARIO(refused_transfer_does_not_notify, ONCE | PROMISE) {
  int value = 0;
  MPI_Aint own, place;
  MPI_Count count;
  MPI_Win win;
  MPI_Get_address(&value, &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, previous, 0, &place, 1, MPI_AINT, next, 0, comm,
               MPI_STATUS_IGNORE);
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_attach(win, &value, sizeof value);
  MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
  MPI_Win_lock_all(0, win);
  for (int is_attached = 1; is_attached >= 0; is_attached--) {
    const int issued = MPIX_Put_notify(&rank, 1, MPI_INT, next, place, 1, MPI_INT, 0, win);
    const int flushed = MPI_Win_flush(next, win);
    CHECK_EQUAL(issued + flushed, is_attached ? MPI_SUCCESS : MPI_ERR_RMA_RANGE);
    MPI_Barrier(comm);
    MPIX_Win_get_notify_value(win, 0, &count);
    CHECK_EQUAL(count, 1);
    if (is_attached) MPI_Win_detach(win, &value);
    MPI_Barrier(comm);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}

SCENARIO(attach_may_come_just_before_the_post, ONCE | PROMISE) {
  MPI_Win win = open_dynamic();
  int held = -1;
  const MPI_Aint theirs = address_on_next(&held);
  MPI_Group origin = group_of(previous), target = group_of(next);
  if (rank == 0) usleep(20000);
  MPI_Win_attach(win, &held, sizeof held);
  MPI_Win_post(origin, 0, win);
  MPI_Win_start(target, 0, win);
  MPI_Put(&rank, 1, MPI_INT, next, theirs, 1, MPI_INT, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  CHECK_EQUAL(held, previous);
  MPI_Win_detach(win, &held);
  MPI_Win_free(&win);
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
}
