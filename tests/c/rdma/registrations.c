/* Memory is registered once, and never used through a registration of pages that it has lost. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "rdma.h"

/* Collective. Puts `data` into the partner's memory, and checks what came from there. */
static void exchange(MPI_Win win, MPI_Aint place, const long *own, long *data, long bytes) {
  static long round;
  round += 1000;
  fill(data, bytes, round + rank);
  MPI_Win_fence(0, win);
  MPI_Put(data, (int)bytes, MPI_BYTE, far_rank(), place, (int)bytes, MPI_BYTE, win);
  MPI_Win_fence(0, win);
  check_filled(own, bytes, round + far_rank());
  memset(data, 0, bytes);
  MPI_Get(data, (int)bytes, MPI_BYTE, far_rank(), place, (int)bytes, MPI_BYTE, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  check_filled(data, bytes, round + rank);
}

SCENARIO(a_repeated_transfer_registers_nothing, ALLOCATE | HEAP | DYNAMIC | PROMISE) {
  const long bytes = roomy_bytes();
  long *data = map_pages(NULL, bytes);
  Window w = open_window(bytes, 1);
  const long at_first = read_counter("transom_registrations");
  exchange(w.win, at(&w, far_rank(), 0), w.base, data, bytes);
  const long registrations = read_counter("transom_registrations"), transfers = count_transfers();
  CHECK(registrations > at_first);
  for (long part = 8; part <= bytes; part *= 256)
    exchange(w.win, at(&w, far_rank(), 0), w.base, data, part);
  exchange(w.win, at(&w, far_rank(), 0), w.base, data, bytes);
  CHECK_EQUAL(read_counter("transom_registrations"), registrations);
  CHECK_EQUAL(count_transfers() - transfers, bytes < 512 << 10 ? 6 : 8);
  close_window(&w);
  munmap(data, bytes);
}

/* When it runs first, nothing but the key has made the target watch its memory. */
SCENARIO(a_pure_target_sees_its_pages_change, ONCE | PROMISE | BY_NAME) {
  const long bytes = roomy_bytes();
  long *own = map_pages(NULL, bytes), *data = map_pages(NULL, bytes);
  const long before = read_counter("transom_registrations");
  MPI_Win win;
  MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, comm, &win);
  for (long round = 1; round <= 2; round++) {
    fill(data, bytes, round);
    MPI_Win_fence(0, win);
    if (rank == 0) MPI_Put(data, (int)bytes, MPI_BYTE, far_rank(), 0, (int)bytes, MPI_BYTE, win);
    MPI_Win_fence(0, win);
    if (far_rank() != 0) continue;
    check_filled(own, bytes, round);
    CHECK_EQUAL(read_counter("transom_registrations") - before, round);
    madvise(own, bytes, MADV_DONTNEED);
  }
  MPI_Win_free(&win);
  munmap(own, bytes);
  munmap(data, bytes);
}

/* The origin stays in one epoch, and hears of the change only through a third rank or a barrier. */
SCENARIO(an_open_epoch_sees_new_pages, ONCE | PROMISE) {
  const long bytes = roomy_bytes();
  long *own = map_pages(NULL, bytes), *data = map_pages(NULL, bytes);
  const int before = (rank + ranks - 1) % ranks;
  const long registrations = read_counter("transom_registrations");
  MPI_Win win;
  MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, comm, &win);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (long round = 1; round <= 5; round++) {
    fill(data, bytes, round);
    MPI_Put(data, (int)bytes, MPI_BYTE, far_rank(), 0, (int)bytes, MPI_BYTE, win);
    MPI_Win_flush(far_rank(), win);
    MPI_Barrier(comm);
    check_filled(own, bytes, round);
    /* The window once in each round, and the buffer once. */
    CHECK_EQUAL(read_counter("transom_registrations") - registrations, round + 1);
    MPI_Barrier(comm);
    if (round % 2 == 0) map_pages(own, bytes);
    if (round % 2 == 1) madvise(own, bytes, MADV_DONTNEED);
    if (round <= 2) MPI_Barrier(comm);
    for (int hop = 0; round > 2 && hop < ranks / 2; hop++)
      MPI_Sendrecv(NULL, 0, MPI_BYTE, next, 0, NULL, 0, MPI_BYTE, before, 0, comm,
                   MPI_STATUS_IGNORE);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  munmap(own, bytes);
  munmap(data, bytes);
}

/* Between the change and the put, the target makes no MPI call at all. */
SCENARIO(new_pages_need_no_call_of_the_target, ONCE | PROMISE) {
  const long bytes = roomy_bytes();
  long *own = map_pages(NULL, bytes), *data = map_pages(NULL, bytes);
  const long registrations = read_counter("transom_registrations");
  int process = getpid(), partner, received;
  sigset_t turn, mask;
  MPI_Win win;
  sigemptyset(&turn);
  sigaddset(&turn, SIGRTMIN);
  sigprocmask(SIG_BLOCK, &turn, &mask);
  MPI_Sendrecv(&process, 1, MPI_INT, far_rank(), 0, &partner, 1, MPI_INT, far_rank(), 0, comm,
               MPI_STATUS_IGNORE);
  MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, comm, &win);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (long round = 1; round <= 3; round++) {
    if (rank < ranks / 2) {
      sigwait(&turn, &received);
      fill(data, bytes, round);
      MPI_Put(data, (int)bytes, MPI_BYTE, far_rank(), 0, (int)bytes, MPI_BYTE, win);
      MPI_Win_flush(far_rank(), win);
      kill(partner, SIGRTMIN);
      continue;
    }
    if (round == 2) map_pages(own, bytes);
    if (round == 3) madvise(own, bytes, MADV_DONTNEED);
    kill(partner, SIGRTMIN);
    sigwait(&turn, &received);
    check_filled(own, bytes, round);
  }
  if (rank >= ranks / 2) CHECK_EQUAL(read_counter("transom_registrations") - registrations, 3);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  munmap(own, bytes);
  munmap(data, bytes);
}

/* The limit has no room for the old and the new registration together. */
SCENARIO(a_key_is_renewed_near_the_limit, ONCE | PROMISE | BY_NAME) {
  const long bytes = roomy_bytes();
  long *own = map_pages(NULL, bytes), *data = map_pages(NULL, bytes);
  struct rlimit limit;
  getrlimit(RLIMIT_MEMLOCK, &limit);
  setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){3 * bytes, limit.rlim_max});
  const long registrations = read_counter("transom_registrations");
  MPI_Win win;
  MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, comm, &win);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (int origin = ranks / 2; origin < ranks; origin++) {
    const bool is_first = origin == ranks / 2;
    /* The target makes no call between the change and the next origin's question. */
    if (rank == 0 && !is_first) madvise(own, bytes, MADV_DONTNEED), sleep(2);
    if (rank == origin) {
      if (!is_first) sleep(1);
      MPI_Get(data, (int)bytes, MPI_BYTE, 0, 0, (int)bytes, MPI_BYTE, win);
      MPI_Win_flush(0, win);
    }
    MPI_Barrier(comm);
  }
  if (rank == 0) CHECK_EQUAL(read_counter("transom_registrations") - registrations, ranks / 2);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  setrlimit(RLIMIT_MEMLOCK, &limit);
  munmap(own, bytes);
  munmap(data, bytes);
}

/* Below a `ulimit -l` of 1 GiB, the limit refuses the key first. */
SCENARIO(a_key_leaves_a_sparse_window_sparse, ONCE | PROMISE) {
  const long bytes = 512 << 20, part = roomy_bytes();
  long *own = map_pages(NULL, bytes), *data = map_pages(NULL, part);
  const long transfers = count_transfers();
  MPI_Win win;
  MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, comm, &win);
  exchange(win, 0, own, data, part);
  CHECK_EQUAL(count_transfers(), transfers);
  unsigned char is_resident;
  CHECK_EQUAL(mincore((char *)own + bytes / 2, 1, &is_resident), 0);
  CHECK_EQUAL(is_resident & 1, 0);
  MPI_Win_free(&win);
  munmap(own, bytes);
  munmap(data, part);
}

SCENARIO(new_pages_are_registered_anew, ONCE | PROMISE) {
  const long bytes = roomy_bytes();
  long *own = map_pages(NULL, bytes), *data = map_pages(NULL, bytes);
  MPI_Win win;
  MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, comm, &win);
  exchange(win, 0, own, data, bytes);
  for (int change = 0; change < 4; change++) {
    long *changed = change % 2 ? own : data;
    const long registrations = read_counter("transom_registrations");
    MPI_Barrier(comm);
    if (change < 2) map_pages(changed, bytes);
    if (change >= 2) madvise(changed, bytes, MADV_DONTNEED);
    exchange(win, 0, own, data, bytes);
    CHECK_EQUAL(read_counter("transom_registrations") - registrations, 1);
  }
  MPI_Win_free(&win);
  munmap(own, bytes);
  munmap(data, bytes);
}

SCENARIO(a_detach_takes_its_keys_back, ONCE | PROMISE) {
  const long bytes = roomy_bytes();
  long *own = map_pages(NULL, bytes), *data = map_pages(NULL, bytes);
  MPI_Aint address, place;
  MPI_Win win;
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Get_address(own, &address);
  MPI_Sendrecv(&address, 1, MPI_AINT, far_rank(), 0, &place, 1, MPI_AINT, far_rank(), 0, comm,
               MPI_STATUS_IGNORE);
  for (long part = bytes / 2; part <= bytes; part *= 2) {
    const long transfers = count_transfers();
    MPI_Win_attach(win, own, part);
    exchange(win, place, own, data, part);
    CHECK_EQUAL(count_transfers() - transfers, 2);
    MPI_Win_detach(win, own);
    map_pages(own, bytes);
  }
  MPI_Win_fence(0, win);
  CHECK_ERROR(MPI_Put(data, 1, MPI_LONG, far_rank(), place, 1, MPI_LONG, win), MPI_ERR_RMA_RANGE);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  MPI_Win_free(&win);
  munmap(own, bytes);
  munmap(data, bytes);
}

SCENARIO(messages_carry_on_past_the_limit, ALLOCATE | DYNAMIC | PROMISE) {
  const long bytes = roomy_bytes();
  long *data = map_pages(NULL, bytes);
  struct rlimit limit;
  getrlimit(RLIMIT_MEMLOCK, &limit);
  setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){bytes, limit.rlim_max});
  Window w = open_window(bytes, 1);
  const long transfers = count_transfers();
  exchange(w.win, at(&w, far_rank(), 0), w.base, data, bytes);
  CHECK_EQUAL(count_transfers(), transfers);
  close_window(&w);
  setrlimit(RLIMIT_MEMLOCK, &limit);
  munmap(data, bytes);
}

/* The adapter has pinned the window by the time that the neighbours first use it. */
SCENARIO(neighbours_keep_the_mapped_route, HEAP | PROMISE) {
  if (ranks < 4) return;
  const long bytes = roomy_bytes();
  long *data = map_pages(NULL, bytes);
  char route[16], reason[256];
  int length = sizeof route, reason_length = sizeof reason, is_set;
  MPI_Info info;
  Window w = open_window(bytes, 1);
  exchange(w.win, 0, w.base, data, bytes);
  MPI_Win_get_info(w.win, &info);
  MPI_Info_get_string(info, "transom_route", &length, route, &is_set);
  MPI_Info_get_string(info, "transom_route_reason", &reason_length, reason, &is_set);
  if (strcmp(route, "mixed") != 0) FAIL("the route is %s: %s", route, reason);

  const int half = ranks / 2, neighbour = rank / half * half + (rank + 1) % half;
  fill(data, bytes, neighbour);
  MPI_Win_fence(0, w.win);
  MPI_Put(data, (int)bytes, MPI_BYTE, neighbour, 0, (int)bytes, MPI_BYTE, w.win);
  MPI_Win_fence(0, w.win);
  MPI_Get(data, (int)bytes, MPI_BYTE, far_rank(), 0, (int)bytes, MPI_BYTE, w.win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
  check_filled(data, bytes, far_rank());
  MPI_Info_free(&info);
  close_window(&w);
  munmap(data, bytes);
}
