/* Each scenario has one bug, unless a second argument asks for the correct version. A comment with
 * the scenario's name marks each line that the report must name. It runs on three ranks. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum { CELLS = 1 << 14, FLAG = CELLS - 1 };

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, fixed, *cells, one = 1, got[CELLS], sum;
static MPI_Win win;

static MPI_Group only(int member) {
  MPI_Group all, group;
  MPI_Comm_group(world, &all);
  MPI_Group_incl(all, 1, &member, &group);
  return group;
}

static MPI_Info hint(const char *key, const char *value) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  return info;
}

static void put_to(int target, int cell) {
  MPI_Put(&one, 1, MPI_INT, target, cell, 1, MPI_INT, win); /* any_put */
}

static void get_from(int target, int cell) {
  MPI_Get(got, 1, MPI_INT, target, cell, 1, MPI_INT, win); /* any_get */
}

static int fetch(int target, int cell, int operand, MPI_Op op) {
  int before;
  MPI_Fetch_and_op(&operand, &before, MPI_INT, target, cell, op, win);
  MPI_Win_flush(target, win);
  return before;
}

/* These run in an epoch of MPI_Win_lock_all. */

static void flag_before_flush(void) {
  if (rank == 0) {
    put_to(2, 5);
    if (fixed) MPI_Win_flush(2, win);
    fetch(1, FLAG, 1, MPI_REPLACE);
  } else if (rank == 1) {
    while (fetch(1, FLAG, 0, MPI_NO_OP) == 0) continue;
    get_from(2, 5);
  }
}

static void relayed_flag(void) {
  if (rank == 0) put_to(2, 5);
  if (rank == 0 && fixed) MPI_Win_flush(2, win);
  while (rank > 0 && fetch(rank, FLAG, 0, MPI_NO_OP) == 0) continue;
  if (rank < 2) fetch(rank + 1, FLAG, 1, MPI_REPLACE);
  if (rank == 2) get_from(2, 5);
  MPI_Barrier(world);
}

static void late_in_a_long_loop(void) {
  for (int step = 0; step < 3000; step++) {
    if (rank == step % 2) put_to(2, 0);
    if (fixed || step != 2500) MPI_Win_flush(2, win);
    MPI_Barrier(world);
  }
}

static void among_many_accumulates(void) {
  const MPI_Datatype type = MPI_INT;
  for (int step = 0; step < 50000 && rank == 0; step++) {
    const int cell = step * 7 % 4000;
    MPI_Accumulate(&one, 1, type, 2, cell, 1, type, MPI_SUM, win); /* among_many_accumulates */
    if (step % 100 == 0 && step < 30000) MPI_Win_flush(2, win);
  }
  if (rank == 1) get_from(2, fixed ? 4000 : 3999);
}

/* The bug comes when the checker has long been on its fast path. */
static void count_at_length(int is_flushed, int is_changed) {
  for (int step = 0; step < 1000 && rank == 0; step++) {
    int operand = 1, before;
    MPI_Fetch_and_op(&operand, &before, MPI_INT, 2, step % 50, MPI_SUM, win); /* any_count */
    if (step == 999 && !is_flushed) return MPI_Barrier(world), (void)MPI_Win_flush(2, win);
    if (step == 999 && is_changed) operand = 2;
    MPI_Win_flush(2, win);
    if (before != step / 50) abort();
  }
  MPI_Barrier(world);
}

static void last_of_many_unflushed(void) {
  count_at_length(fixed, 0);
  if (rank == 1) get_from(2, 49);
}

static void last_of_many_changed(void) { count_at_length(1, !fixed); }

static void interleaved_columns(void) {
  MPI_Datatype column;
  MPI_Type_vector(100, rank == 0 && !fixed ? 2 : 1, 3, MPI_INT, &column);
  MPI_Type_commit(&column);
  const int count = rank == 0 && !fixed ? 200 : 100;
  MPI_Put(got, count, MPI_INT, 2, rank, 1, column, win); /* interleaved_columns */
  MPI_Type_free(&column);
}

static void other_communicator(void) {
  MPI_Comm copy;
  MPI_Request requests[2];
  MPI_Comm_dup(world, &copy);
  if (rank == 0) {
    MPI_Send(NULL, 0, MPI_INT, 1, 0, copy);
    put_to(2, 0);
    MPI_Win_flush(2, win);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, world);
  } else if (rank == 1) {
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, copy, &requests[0]);
    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &requests[1]);
    MPI_Wait(&requests[fixed], MPI_STATUS_IGNORE);
    get_from(2, 0);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

static void receives_out_of_order(void) {
  MPI_Request requests[2];
  for (int at = 0; at < 2 && rank == 0; at++) {
    if (at == 1) put_to(2, 0);
    MPI_Win_flush(2, win);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, world);
  }
  if (rank != 1) return;
  for (int at = 0; at < 2; at++) MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, world, &requests[at]);
  MPI_Startall(2, requests);
  MPI_Wait(&requests[fixed], MPI_STATUS_IGNORE);
  get_from(2, 0);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void send_that_need_not_wait(void) {
  if (rank == 0) {
    (fixed ? MPI_Ssend : MPI_Send)(NULL, 0, MPI_INT, 1, 0, world);
    get_from(2, 0);
  } else if (rank == 1) {
    put_to(2, 0);
    MPI_Win_flush(2, win);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
  }
}

static void unawaited_notification(void) {
  MPI_Count count;
  if (rank == 0)
    MPIX_Put_notify(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, 0, win); /* unawaited_notification */
  if (rank == 1 && fixed) MPIX_Win_wait_notify_value(win, 0, 1, &count);
  if (rank == 1) get_from(1, 0);
}

static void changed_origin(void) {
  int value = 1;
  MPI_Put(&value, 1, MPI_INT, 0, rank, 1, MPI_INT, win); /* changed_origin */
  if (fixed) MPI_Win_flush_local(0, win);
  value = 2;
  MPI_Win_flush(0, win);
}

static void freed_origin(void) {
  int *block = calloc(1 << 20, 1);
  MPI_Put(block, 1, MPI_INT, 0, rank, 1, MPI_INT, win); /* freed_origin */
  if (fixed) MPI_Win_flush_local_all(win);
  free(block); /* freed_origin */
}

static void overlapping_results(void) {
  for (int at = 0; at <= 100; at++) {
    const int place = at < 100 || fixed ? at : 37;
    MPI_Get(&got[place * 7 % 101], 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* overlapping_results */
  }
}

static void wrong_request(void) {
  MPI_Request requests[2];
  MPI_Rget(&got[0], 1, MPI_INT, 0, 0, 1, MPI_INT, win, &requests[0]);
  MPI_Rget(&got[1], 1, MPI_INT, 0, 0, 1, MPI_INT, win, &requests[1]); /* wrong_request */
  MPI_Wait(&requests[fixed], MPI_STATUS_IGNORE);
  MPI_Sendrecv(&got[1], 1, MPI_INT, rank, 0, &sum, 1, MPI_INT, rank, 0, world, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void early_read(void) {
  get_from(0, 0);
  if (fixed) MPI_Win_flush_local(0, win);
  printf("%x\n", got[0]); /* early_read */
}

static void different_operations(void) {
  MPI_Op op = rank == 0 && !fixed ? MPI_MAX : MPI_SUM;
  MPI_Accumulate(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, op, win); /* different_operations */
  MPI_Accumulate(&one, 1, MPI_INT, 2, 1 + rank, 1, MPI_INT, MPI_MIN, win);
  MPI_Accumulate(&one, 1, MPI_INT, 2, 1 + rank, 1, MPI_INT, MPI_BOR, win);
}

static void different_datatypes(void) {
  MPI_Datatype type = rank == 0 && !fixed ? MPI_FLOAT : MPI_INT;
  MPI_Accumulate(&one, 1, type, 2, 0, 1, type, MPI_SUM, win); /* different_datatypes */
}

static void mismatched_datatypes(void) {
  MPI_Datatype mixed, parts[] = {MPI_INT, fixed ? MPI_INT : MPI_FLOAT};
  MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, 12}, parts, &mixed);
  MPI_Type_commit(&mixed);
  MPI_Get(got, 3, MPI_INT, 0, 0, 1, mixed, win); /* mismatched_datatypes */
}

static void polling(void) {
  volatile int *flag = &cells[FLAG];
  if (rank == 0) put_to(1, 0);
  if (rank == 0 && fixed) MPI_Win_flush(1, win);
  if (rank == 0) put_to(1, FLAG);
  if (rank != 1) return;
  while (*flag == 0) MPI_Win_sync(win);
  MPI_Win_sync(win);
  sum = cells[0]; /* polling */
}

/* Upwards and downwards, which the checker keeps in different ways. */
static void strided_stores(void) {
  if (rank == 0) get_from(1, fixed ? 61 : 60);
  for (int step = 0; step < 100; step++) cells[3 * step] = 1; /* strided_stores */
  for (int step = 100; step > 0; step--) cells[3 * step + 2] = 1;
}

static void copy_from_window(void) {
  if (rank == 0) put_to(1, 77);
  if (rank == 1) memcpy(got, cells, (fixed ? 77 : 78) * sizeof *got); /* copy_from_window */
}

static void empty_copy(void) {
  static volatile size_t lengths[] = {sizeof *got, sizeof *got, 0}, copies = 3;
  if (rank == 0) put_to(1, fixed ? 4 : 2);
  for (size_t at = 0; at < copies; at++) memcpy(got, cells + 2 * at, lengths[at]); /* empty_copy */
}

__attribute__((noinline)) static void store_to_thirds(int first, int count) {
  for (int step = 0; step < count; step++) cells[first + 3 * step] = 1; /* any_third */
}

/* The second sweep is one cell further on. */
static void sweep_twice(int count, int read) {
  store_to_thirds(0, 100);
  MPI_Barrier(world);
  if (rank == 0) get_from(1, read);
  store_to_thirds(1, count);
}

static void same_sweep(void) { sweep_twice(100, fixed ? 297 : 298); }
static void shorter_sweep(void) { sweep_twice(50, fixed ? 151 : 148); }
static void longer_sweep(void) { sweep_twice(101, fixed ? 300 : 301); }

static int put_often(void *cell) {
  for (int step = 0; step < 5000; step++) {
    put_to(1, *(int *)cell);
    MPI_Win_flush(1, win);
  }
  return 0;
}

static void c11_threads(void) {
  int places[] = {0, 1};
  thrd_t threads[2];
  if (rank == 2) get_from(1, fixed ? 2 : 1);
  if (rank != 0) return;
  for (int at = 0; at < 2; at++) thrd_create(&threads[at], put_often, &places[at]);
  for (int at = 0; at < 2; at++) thrd_join(threads[at], NULL);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *store_in_thread(void *unused) {
  if (fixed) pthread_mutex_lock(&mutex);
  cells[0] = 2; /* unlocked_thread */
  if (fixed) pthread_mutex_unlock(&mutex);
  return unused;
}

static void unlocked_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, store_in_thread, NULL);
  pthread_mutex_lock(&mutex);
  get_from(rank, 0);
  MPI_Win_flush(rank, win);
  pthread_mutex_unlock(&mutex);
  pthread_join(thread, NULL);
  put_to(rank, 0);
}

static void openmp_loop(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for schedule(static, 1) nowait
    for (int cell = 0; cell < 100; cell++) cells[cell] = cell; /* openmp_loop */
    if (fixed) {
#pragma omp barrier
    }
#pragma omp master
    MPI_Barrier(world);
  }
  get_from((rank + 1) % 3, 1);
}

static void openmp_section(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp sections
    {
#pragma omp section
      {
        get_from(0, 0);
        MPI_Win_flush(0, win);
      }
#pragma omp section
      sum = got[fixed]; /* openmp_section */
    }
#pragma omp critical
    sum += got[0];
  }
}

/* These open their own epochs. */

static void lock_order_is_chance(void) {
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win);
    put_to(2, 0);
    MPI_Win_unlock(2, win);
  }
  /* Rank 0 nearly always comes first, but only reading its flag would prove that. */
  for (int round = 0, flag = 0; rank < 2 && (fixed ? !flag : round <= 1000 * rank); round++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    if (rank == 0) put_to(0, FLAG), flag = 1;
    if (rank == 1 && fixed) MPI_Get(&flag, 1, MPI_INT, 0, FLAG, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
  }
  if (rank == 1) {
    MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win);
    get_from(2, 0);
    MPI_Win_unlock(2, win);
  }
}

static void no_precede(void) {
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  put_to(0, rank);
  MPI_Win_fence(fixed ? 0 : MPI_MODE_NOPRECEDE, win); /* no_precede */
}

static void no_succeed(void) {
  MPI_Win_fence(rank == 0 || fixed ? MPI_MODE_NOSUCCEED : 0, win); /* no_succeed */
}

static void no_put(void) {
  MPI_Win_fence(rank == 1 ? MPI_MODE_NOPUT : 0, win); /* no_put */
  if (rank == 0) put_to(fixed ? 2 : 1, 3);
  MPI_Win_fence(0, win);
  if (rank == 0) put_to(1, 3);
  MPI_Win_fence(0, win);
}

static void no_store(void) {
  MPI_Win_fence(0, win);
  sum = cells[1];
  if (!fixed) cells[1] = 1;             /* no_store */
  MPI_Win_fence(MPI_MODE_NOSTORE, win); /* no_store */
}

static void unchecked_lock(void) {
  for (int turn = 0; turn < 2; turn++) {
    if (rank == turn) {
      const int assertion = turn == 0 ? MPI_MODE_NOCHECK : 0;
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, assertion, win); /* unchecked_lock */
      MPI_Win_unlock(2, win);
    }
    if (fixed) MPI_Barrier(world);
  }
}

static void unchecked_start(void) {
  if (rank == 1) MPI_Win_post(only(0), MPI_MODE_NOCHECK, win);
  if (fixed) MPI_Barrier(world);
  if (rank == 0) MPI_Win_start(only(1), MPI_MODE_NOCHECK, win); /* unchecked_start */
  if (rank == 0) MPI_Win_complete(win);
  if (rank == 1) MPI_Win_wait(win);
}

static void same_size(void) {
  MPI_Win other;
  MPI_Info info = hint("same_size", "true");
  MPI_Win_create(got, fixed ? 4 : 4 * rank, 1, info, world, &other); /* same_size */
  MPI_Win_free(&other);
}

static void same_op(void) {
  MPI_Win_set_info(win, hint("accumulate_ops", fixed ? "same_op_no_op" : "same_op"));
  MPI_Win_lock_all(0, win);
  fetch(0, 0, 1, rank == 0 ? MPI_NO_OP : MPI_SUM);
  MPI_Win_unlock_all(win);
}

static void freed_memory(void) {
  MPI_Win other;
  int *block = malloc(64);
  MPI_Win_create(block + 4, 16, 1, MPI_INFO_NULL, world, &other); /* freed_memory */
  if (!fixed) free(block);                                        /* freed_memory */
  MPI_Win_free(&other);
  if (fixed) free(block);
}

static void freed_while_attached(void) {
  MPI_Win other;
  void *block;
  MPI_Alloc_mem(64, MPI_INFO_NULL, &block);
  MPI_Win_create_dynamic(MPI_INFO_NULL, world, &other);
  MPI_Win_attach(other, block, 64); /* freed_while_attached */
  if (fixed) MPI_Win_detach(other, block);
  MPI_Free_mem(block); /* freed_while_attached */
  MPI_Win_free(&other);
}

static __attribute__((noinline)) void expose_local(MPI_Win *other) {
  int local[100];
  MPI_Win_create(local, sizeof local, 1, MPI_INFO_NULL, world, other); /* returned_function */
  if (fixed) MPI_Win_free(other);
}

static void returned_function(void) {
  MPI_Win other;
  expose_local(&other);
  if (!fixed) MPI_Win_free(&other); /* returned_function */
}

static void open_window(void) {
  MPI_Win other;
  MPI_Win_create_dynamic(MPI_INFO_NULL, world, &other); /* open_window */
  if (fixed) MPI_Win_free(&other);
}

static void open_epoch(void) {
  MPI_Win other;
  MPI_Win_create_dynamic(MPI_INFO_NULL, world, &other);
  MPI_Win_lock_all(0, other); /* open_epoch */
  if (fixed) MPI_Win_unlock_all(other), MPI_Win_free(&other);
}

static void open_request(void) {
  MPI_Request requests[2];
  MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, world, &requests[0]);
  MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, world, &requests[1]); /* open_request */
  MPI_Waitall(1 + fixed, requests, MPI_STATUSES_IGNORE);
}

static void through_a_file(void) {
  MPI_File file;
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  MPI_File_open(world, getenv("SCRATCH_FILE"), mode, MPI_INFO_NULL, &file);
  MPI_Win_lock_all(0, win);
  if (rank == 0) put_to(2, 0);
  if (fixed) MPI_Win_flush(2, win);
  MPI_File_write_ordered(file, &one, 1, MPI_INT, MPI_STATUS_IGNORE);
  if (rank == 1) get_from(2, 0);
  MPI_File_close(&file);
  MPI_Win_unlock_all(win);
}

static const char *program;

/* The child hears from rank 0, and then tells rank 1. */
static void through_a_child(void) {
  MPI_Comm child;
  MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, world, &child, MPI_ERRCODES_IGNORE);
  MPI_Win_lock_all(0, win);
  if (rank == 0) put_to(2, 0);
  if (fixed) MPI_Win_flush(2, win);
  if (rank == 0) MPI_Send(NULL, 0, MPI_INT, 0, 0, child);
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, child, MPI_STATUS_IGNORE);
  if (rank == 1) get_from(2, 0);
  MPI_Comm_disconnect(&child);
  MPI_Win_unlock_all(win);
}

#define LOCKED(name) \
  { #name, name, 1 }
#define UNLOCKED(name) \
  { #name, name, 0 }
static const struct {
  const char *name;
  void (*run)(void);
  int is_locked;
} scenarios[] = {
    LOCKED(flag_before_flush),
    LOCKED(relayed_flag),
    LOCKED(late_in_a_long_loop),
    LOCKED(among_many_accumulates),
    LOCKED(last_of_many_unflushed),
    LOCKED(last_of_many_changed),
    LOCKED(interleaved_columns),
    LOCKED(other_communicator),
    LOCKED(receives_out_of_order),
    LOCKED(send_that_need_not_wait),
    LOCKED(unawaited_notification),
    LOCKED(changed_origin),
    LOCKED(freed_origin),
    LOCKED(overlapping_results),
    LOCKED(wrong_request),
    LOCKED(early_read),
    LOCKED(different_operations),
    LOCKED(different_datatypes),
    LOCKED(mismatched_datatypes),
    LOCKED(polling),
    LOCKED(strided_stores),
    LOCKED(copy_from_window),
    LOCKED(empty_copy),
    LOCKED(same_sweep),
    LOCKED(shorter_sweep),
    LOCKED(longer_sweep),
    LOCKED(c11_threads),
    LOCKED(unlocked_thread),
    LOCKED(openmp_loop),
    LOCKED(openmp_section),
    UNLOCKED(lock_order_is_chance),
    UNLOCKED(no_precede),
    UNLOCKED(no_succeed),
    UNLOCKED(no_put),
    UNLOCKED(no_store),
    UNLOCKED(unchecked_lock),
    UNLOCKED(unchecked_start),
    UNLOCKED(same_size),
    UNLOCKED(same_op),
    UNLOCKED(freed_memory),
    UNLOCKED(freed_while_attached),
    UNLOCKED(returned_function),
    UNLOCKED(open_window),
    UNLOCKED(open_epoch),
    UNLOCKED(open_request),
    UNLOCKED(through_a_file),
    UNLOCKED(through_a_child),
};

int main(int argc, char **argv) {
  int provided;
  MPI_Comm parent;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, parent);
    MPI_Comm_disconnect(&parent);
    return MPI_Finalize();
  }
  MPI_Comm_rank(world, &rank);
  program = argv[0];
  fixed = argc > 2;
  MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), MPI_INFO_NULL, world, &cells, &win);
  MPI_Win_set_name(win, "grid\n\033");
  memset(cells, 0, CELLS * sizeof(int));
  MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
  for (size_t at = 0; at < sizeof scenarios / sizeof *scenarios; at++) {
    if (strcmp(argv[1], scenarios[at].name) != 0) continue;
    if (scenarios[at].is_locked) MPI_Win_lock_all(0, win);
    scenarios[at].run();
    if (scenarios[at].is_locked) MPI_Win_unlock_all(win);
  }
  MPI_Win_free(&win);
  if (strcmp(argv[1], "early_finalize") == 0 && rank == 1)
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
