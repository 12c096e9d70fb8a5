/* Threads that wait in the kernel while they are stopped for a swap notice nothing. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"

enum { BYTES = 2 << 20 };

static int ends[2];
static char sent[BYTES], received[BYTES];

/* Stops the threads at least twice. */
static void adopt_and_give_back(void) {
  long *memory = map_longs(PAGE);
  usleep(10000);
  MPI_Win win = expose(memory, PAGE);
  CHECK(heat(win, PAGE));
  conceal(&win);
  munmap(memory, PAGE);
}

static pthread_t begin(void *(*body)(void *), bool is_pipe) {
  pthread_t thread;
  for (int i = 0; i < BYTES; i++) sent[i] = (char)(i % 251);
  memset(received, 0, BYTES);
  CHECK((is_pipe ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) == 0);
  CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
  return thread;
}

static void end(pthread_t thread) {
  pthread_join(thread, NULL);
  close(ends[0]);
  close(ends[1]);
}

static void *wait_in_epoll(void *unused) {
  struct epoll_event event = {.events = EPOLLIN};
  const int set = epoll_create1(0);
  CHECK(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event) == 0);
  CHECK_EQUAL(epoll_wait(set, &event, 1, 200000), 1);
  close(set);
  return unused;
}

SCENARIO(epoll_sees_no_eintr, PROMISE) {
  const pthread_t thread = begin(wait_in_epoll, true);
  adopt_and_give_back();
  CHECK(write(ends[1], sent, 1) == 1);
  end(thread);
}

static void *time_out_in_epoll(void *unused) {
  struct epoll_event event;
  const int set = epoll_create1(0);
  const double start = seconds_now();
  CHECK_EQUAL(epoll_wait(set, &event, 1, 300), 0);
  CHECK(seconds_now() - start >= 0.3);
  close(set);
  return unused;
}

SCENARIO(frequent_stops_let_a_timeout_come, PROMISE) {
  const pthread_t thread = begin(time_out_in_epoll, true);
  for (int is_over = 0, are_all_over = 0; !are_all_over;) {
    adopt_and_give_back();
    is_over = is_over || pthread_tryjoin_np(thread, NULL) == 0;
    MPI_Allreduce(&is_over, &are_all_over, 1, MPI_INT, MPI_LAND, comm);
  }
  close(ends[0]);
  close(ends[1]);
}

static void *write_all(void *unused) {
  CHECK_EQUAL(write(ends[1], sent, BYTES), BYTES);
  return unused;
}

static void *send_in_parts(void *unused) {
  struct iovec parts[] = {{sent, 7}, {sent + 7, BYTES / 2}, {sent + 7 + BYTES / 2, BYTES / 2 - 7}};
  const struct msghdr message = {.msg_iov = parts, .msg_iovlen = LENGTH(parts)};
  CHECK_EQUAL(sendmsg(ends[1], &message, 0), BYTES);
  return unused;
}

static void drain_between_stops(pthread_t thread) {
  for (long done = 0, part = 1; part <= 3; part++) {
    adopt_and_give_back();
    while (done < BYTES * part / 3) done += read(ends[0], received + done, BYTES * part / 3 - done);
  }
  CHECK(memcmp(sent, received, BYTES) == 0);
  end(thread);
}

SCENARIO(a_blocked_write_is_not_cut_short, PROMISE) {
  drain_between_stops(begin(write_all, true));
  drain_between_stops(begin(send_in_parts, false));
}

static void *receive_all(void *unused) {
  CHECK_EQUAL(recv(ends[0], received, BYTES, MSG_WAITALL), BYTES);
  return unused;
}

SCENARIO(a_blocked_receive_is_not_cut_short, PROMISE) {
  const pthread_t thread = begin(receive_all, false);
  for (int half = 0; half < 2; half++) {
    adopt_and_give_back();
    CHECK_EQUAL(write(ends[1], sent + half * BYTES / 2, BYTES / 2), BYTES / 2);
  }
  end(thread);
  CHECK(memcmp(sent, received, BYTES) == 0);
}

SCENARIO(a_thread_can_be_cancelled_in_a_resumed_write, PROMISE) {
  void *result;
  const pthread_t thread = begin(write_all, true);
  adopt_and_give_back();
  CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
  CHECK(result == PTHREAD_CANCELED);
  close(ends[0]);
  close(ends[1]);
}

static volatile sig_atomic_t child_signals;

static void count_child_signal(int number) { child_signals += number == SIGCHLD; }

SCENARIO(the_helper_process_is_hidden, PROMISE) {
  signal(SIGCHLD, count_child_signal);
  adopt_and_give_back();
  CHECK(child_signals == 0 && wait(NULL) == -1 && errno == ECHILD);
  signal(SIGCHLD, SIG_IGN);
  adopt_and_give_back();
  signal(SIGCHLD, SIG_DFL);
}
