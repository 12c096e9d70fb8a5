/* Long data that is resent unchanged is adopted, and then copied once. */
#define _GNU_SOURCE
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"
#include "counters.h"

enum { COUNT = 1 << 15, BYTES = COUNT * sizeof(long) };
/* More than two rounds of a pull. */
enum { HUGE_COUNT = (20 << 20) / sizeof(long) + 3, HUGE_BYTES = HUGE_COUNT * sizeof(long) };

static long pattern(int owner, long index, long round) {
  return (index * 64 + owner) * 1000 + round;
}

static void fill(long *memory, long count, long round) {
  for (long i = 0; i < count; i++) memory[i] = pattern(rank, i, round);
}

static void check_from(int owner, const long *memory, long count, long round) {
  for (long i = 0; i < count; i++) {
    if (memory[i] != pattern(owner, i, round))
      FAIL("element %ld of %ld is %ld in round %ld", i, count, memory[i], round);
  }
}

static long *allocate_longs(long count) {
  long *memory;
  MPI_Alloc_mem(count * (long)sizeof(long), MPI_INFO_NULL, &memory);
  return memory;
}

/* Returns whether the message from the previous rank was copied once. */
static bool pass_on(const long *sent, long *received, int count) {
  const long before = read_counter("transom_single_copies");
  MPI_Barrier(comm);
  MPI_Sendrecv(sent, count, MPI_LONG, next, 0, received, count, MPI_LONG, previous, 0, comm,
               MPI_STATUS_IGNORE);
  return read_counter("transom_single_copies") > before;
}

/* After this, the same data is pulled if it can be. */
static void repeat_to(int receiver, const long *sent, int sender, long *received, int count,
                      MPI_Comm on) {
  for (int repeat = 0; repeat < 8; repeat++) {
    MPI_Sendrecv(sent, count, MPI_LONG, receiver, 0, received, count, MPI_LONG, sender, 0, on,
                 MPI_STATUS_IGNORE);
  }
}

static void repeat(const long *sent, long *received, int count) {
  repeat_to(next, sent, previous, received, count, comm);
  memset(received, 0, count * sizeof(long));
}

static void send_until_adopted(long *sent, long *received) {
  fill(sent, COUNT, 0);
  for (int round = 0, are_all_adopted = 0; !are_all_adopted; round++) {
    CHECK(round < 100000);
    const int is_adopted = pass_on(sent, received, COUNT);
    MPI_Allreduce(&is_adopted, &are_all_adopted, 1, MPI_INT, MPI_LAND, comm);
  }
  check_from(previous, received, COUNT, 0);
}

SCENARIO(shared_pages_are_copied_once, PROMISE) {
  const int counts[] = {8193, 100001, (8 << 20) / sizeof(long) + 1, HUGE_COUNT};
  long *sent = allocate_longs(HUGE_COUNT + 1), *received = map_longs(HUGE_BYTES + sizeof(long));
  for (int round = 0; round < LENGTH(counts); round++) {
    fill(sent + 1, counts[round], round);
    received[counts[round]] = -1;
    CHECK(!pass_on(sent + 1, received, counts[round]));
    repeat(sent + 1, received, counts[round]);
    CHECK(pass_on(sent + 1, received, counts[round]));
    check_from(previous, received, counts[round], round);
    CHECK_EQUAL(received[counts[round]], -1);
  }
  MPI_Free_mem(sent);
  munmap(received, HUGE_BYTES + sizeof(long));
}

SCENARIO(a_pull_follows_the_layout_and_the_end_of_its_buffer, ONCE) {
  long *sent = allocate_longs(COUNT), *received = map_longs(BYTES);
  MPI_Request request;
  MPI_Datatype every_other;
  MPI_Type_vector(COUNT / 4, 1, 2, MPI_LONG, &every_other);
  MPI_Type_commit(&every_other);
  fill(sent, COUNT, 0);
  repeat(sent, received, COUNT);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Isend(sent, COUNT, MPI_LONG, next, 0, comm, &request);
  CHECK_ERROR(MPI_Recv(received, 1, every_other, previous, 0, comm, MPI_STATUS_IGNORE),
              MPI_ERR_TRUNCATE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (long i = 0; i < COUNT; i++)
    CHECK_EQUAL(received[i], i % 2 == 0 && i < COUNT / 2 ? pattern(previous, i / 2, 0) : 0);
  MPI_Type_free(&every_other);
  MPI_Free_mem(sent);
  munmap(received, BYTES);
}

SCENARIO(a_resent_buffer_stays_the_programs_own, PROMISE) {
  long *sent = map_longs(BYTES), *received = map_longs(BYTES);
  for (int change = 0; change < 4; change++) {
    send_until_adopted(sent, received);
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, access = PROT_READ | PROT_WRITE;
    if (change == 1) CHECK(mmap(sent, BYTES, access, flags, -1, 0) == sent);
    if (change == 2) CHECK_EQUAL(raw_call(SYS_madvise, (long)sent, BYTES, MADV_DONTNEED, 0, 0), 0);
    if (change == 3) {
      CHECK_EQUAL(raw_call(SYS_munmap, (long)(sent + COUNT / 2), BYTES / 2, 0, 0, 0), 0);
      CHECK(mmap(sent + COUNT / 2, BYTES / 2, access, flags, -1, 0) == sent + COUNT / 2);
    }
    if (change != 0) CHECK_EQUAL(sent[COUNT - 1], 0);
    fill(sent, COUNT, change + 1);
    repeat(sent, received, COUNT);
    CHECK_EQUAL(pass_on(sent, received, COUNT), change == 0);
    check_from(previous, received, COUNT, change + 1);
  }
  munmap(sent, BYTES);
  munmap(received, BYTES);
}

SCENARIO(an_offer_of_pages_can_be_cancelled_probed_and_restarted, PROMISE) {
  long *sent = map_longs(BYTES), *received = map_longs(BYTES);
  MPI_Request request;
  MPI_Message message;
  MPI_Status status;
  int is_cancelled;
  send_until_adopted(sent, received);
  MPI_Send_init(sent, COUNT, MPI_LONG, next, 1, comm, &request);
  for (long round = 1; round <= 3; round++) {
    MPI_Start(&request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    CHECK(is_cancelled);
    MPI_Barrier(comm);

    /* Too small a change to be noticed. */
    sent[0] = -round;
    const long before = read_counter("transom_single_copies");
    MPI_Start(&request);
    MPI_Mprobe(previous, 1, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(received, COUNT, MPI_LONG, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(read_counter("transom_single_copies"), before + 1);
    CHECK_EQUAL(received[0], -round);
    MPI_Barrier(comm);
  }
  MPI_Request_free(&request);
  munmap(sent, BYTES);
  munmap(received, BYTES);
}

static void fork_a_child(void) {
  int status;
  const pid_t child = fork();
  if (child == 0) _exit(0);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

SCENARIO(a_fork_sends_an_offer_back_to_messages, PROMISE) {
  long *sent = map_longs(BYTES), *received = map_longs(BYTES);
  MPI_Request request;
  send_until_adopted(sent, received);
  fill(sent, COUNT, 1);
  repeat(sent, received, COUNT);
  MPI_Isend(sent, COUNT, MPI_LONG, next, 0, comm, &request);
  fork_a_child();
  CHECK(is_ordinary_memory(sent));
  MPI_Barrier(comm);
  MPI_Recv(received, COUNT, MPI_LONG, previous, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_from(previous, received, COUNT, 1);
  munmap(sent, BYTES);
  munmap(received, BYTES);
}

/* A sum in place must not add what was pulled before the fork again. */
SCENARIO(a_fork_between_rounds_loses_and_repeats_nothing, PROMISE) {
  MPI_Comm pair;
  long *scratch = map_longs(HUGE_BYTES);
  MPI_Comm_split(comm, rank < 2 ? 0 : MPI_UNDEFINED, 0, &pair);
  for (int delay = 0; delay < 4000 && pair != MPI_COMM_NULL; delay += 800) {
    long *data = allocate_longs(HUGE_COUNT);
    MPI_Request request;
    fill(data, HUGE_COUNT, 0);
    repeat_to(rank == 1 ? 0 : MPI_PROC_NULL, data, rank == 0 ? 1 : MPI_PROC_NULL, scratch,
              HUGE_COUNT, pair);
    MPI_Barrier(pair);
    MPI_Ireduce(rank == 0 ? MPI_IN_PLACE : data, data, HUGE_COUNT, MPI_LONG, MPI_SUM, 0, pair,
                &request);
    if (rank == 1) {
      usleep(delay);
      fork_a_child();
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (long i = 0; i < HUGE_COUNT && rank == 0; i++) {
      if (data[i] != pattern(0, i, 0) + pattern(1, i, 0)) FAIL("element %ld is %ld", i, data[i]);
    }
    MPI_Free_mem(data);
  }
  if (pair != MPI_COMM_NULL) MPI_Comm_free(&pair);
  munmap(scratch, HUGE_BYTES);
}

SCENARIO(a_long_send_ends_while_its_receiver_computes, ALLOCATE | PROMISE) {
  long *data = allocate_longs(HUGE_COUNT);
  Window w = open_window(1, sizeof(int));
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Win_lock_all(0, w.win);
  if (rank == 0) {
    fill(data, HUGE_COUNT, 0);
    for (int i = 0; i < 8; i++) MPI_Send(data, HUGE_COUNT, MPI_LONG, 1, 0, comm);
    MPI_Send(data, HUGE_COUNT, MPI_LONG, 1, 0, comm);
    MPI_Put(&(int){1}, 1, MPI_INT, 1, 0, 1, MPI_INT, w.win);
    MPI_Win_flush(1, w.win);
  } else if (rank == 1) {
    for (int i = 0; i < 8; i++) MPI_Recv(data, HUGE_COUNT, MPI_LONG, 0, 0, comm, MPI_STATUS_IGNORE);
    memset(data, 0, HUGE_BYTES);
    MPI_Probe(0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Irecv(data, HUGE_COUNT, MPI_LONG, 0, 0, comm, &request);
    while (*(volatile int *)w.base == 0) usleep(1000);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_from(0, data, HUGE_COUNT, 0);
  }
  MPI_Win_unlock_all(w.win);
  close_window(&w);
  MPI_Free_mem(data);
}

/* The id of the thread that hears of raw system calls, or 0. */
static pid_t find_monitor(void) {
  pid_t found = 0;
  DIR *threads = opendir("/proc/self/task");
  for (const struct dirent *entry; (entry = readdir(threads)) != NULL;) {
    char path[300], name[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%s/comm", entry->d_name);
    FILE *file = fopen(path, "r");
    if (file == NULL) continue;
    if (fgets(name, sizeof name, file) && strcmp(name, "transom-memory\n") == 0)
      found = atoi(entry->d_name);
    fclose(file);
  }
  closedir(threads);
  return found;
}

SCENARIO(a_pull_from_shared_pages_needs_no_adoption, PROMISE | BY_NAME) {
  long *sent = allocate_longs(COUNT), *received = map_longs(BYTES);
  send_until_adopted(sent, received);
  CHECK_EQUAL(find_monitor(), 0);
  MPI_Free_mem(sent);
  munmap(received, BYTES);
}

static void *unmap_by_raw_call(void *memory) {
  CHECK_EQUAL(raw_call(SYS_munmap, (long)memory, BYTES, 0, 0, 0), 0);
  return NULL;
}

/* Returns with new pages at the address, while the thread that unmapped the old ones is still held
 * in its call. The monitor is late, since it may use only a processor that this thread leaves. */
static pthread_t replace_behind_the_monitor(long *memory) {
  cpu_set_t here;
  pthread_t thread;
  CPU_ZERO(&here);
  CPU_SET(sched_getcpu(), &here);
  CHECK(find_monitor() != 0 && sched_setaffinity(0, sizeof here, &here) == 0);
  CHECK(sched_setaffinity(find_monitor(), sizeof here, &here) == 0);
  CHECK(sched_setscheduler(find_monitor(), SCHED_IDLE, &(struct sched_param){0}) == 0);
  CHECK(pthread_create(&thread, NULL, unmap_by_raw_call, memory) == 0);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  while (mmap(memory, BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) != memory) {
  }
  return thread;
}

SCENARIO(a_send_takes_no_pages_that_another_thread_has_unmapped, PROMISE | BY_NAME) {
  long *received = map_longs(BYTES);
  for (long round = 1; round <= 8; round++) {
    long *sent = map_longs(BYTES);
    send_until_adopted(sent, received);
    if (rank == 0) {
      const pthread_t thread = replace_behind_the_monitor(sent);
      fill(sent, COUNT, 0);
      sent[0] = -round;
      MPI_Send(sent, COUNT, MPI_LONG, 1, 0, comm);
      pthread_join(thread, NULL);
    } else if (rank == 1) {
      MPI_Recv(received, COUNT, MPI_LONG, 0, 0, comm, MPI_STATUS_IGNORE);
      CHECK_EQUAL(received[0], -round);
    }
  }
}

SCENARIO(a_window_takes_no_pages_that_another_thread_has_unmapped, PROMISE | BY_NAME) {
  long *received = map_longs(BYTES);
  for (long round = 1; round <= 8; round++) {
    long *memory = map_longs(BYTES);
    long seen = 0;
    send_until_adopted(memory, received);
    const pthread_t thread = replace_behind_the_monitor(memory);
    memory[0] = -round;
    MPI_Win win = expose(memory, BYTES);
    MPI_Get(&seen, 1, MPI_LONG, next, 0, 1, MPI_LONG, win);
    conceal(&win);
    pthread_join(thread, NULL);
    CHECK_EQUAL(seen, -round);
  }
}

static void *send_from_own_stack(void *received) {
  long sent[COUNT];
  send_until_adopted(sent, received);
  return NULL;
}

static void *fork_from_deep_frames(void *unused) {
  long frames[COUNT / 4];
  fill(frames, LENGTH(frames), 5);
  fork_a_child();
  check_from(rank, frames, LENGTH(frames), 5);
  return unused;
}

static void run_thread(void *(*body)(void *), void *argument, void *stack) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stack != NULL) pthread_attr_setstack(&attributes, stack, BYTES);
  CHECK(pthread_create(&thread, &attributes, body, argument) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
  pthread_attr_destroy(&attributes);
}

SCENARIO(a_resent_buffer_may_be_or_become_a_stack, PROMISE) {
  long *sent = map_longs(BYTES), *received = map_longs(BYTES);
  run_thread(send_from_own_stack, received, NULL);
  run_thread(fork_from_deep_frames, NULL, NULL);
  send_until_adopted(sent, received);
  run_thread(fork_from_deep_frames, NULL, sent);
  CHECK(is_ordinary_memory(sent + COUNT - 1));
  munmap(sent, BYTES);
  munmap(received, BYTES);
}
