#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "children.h"

static void meet_again_and_again(bool is_server, const char *port) {
  for (int round = 0; round < 10; round++) {
    MPI_Comm inter;
    (is_server ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, comm, &inter);
    if (round % 3 != 0) greet_all(inter);
    (round % 2 ? MPI_Comm_free : MPI_Comm_disconnect)(&inter);
  }
}

ROLE(client) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm_disconnect(&parent);
  if (rank == 0) MPI_Lookup_name("a service: 100%", MPI_INFO_NULL, port);
  meet_again_and_again(false, port);
}

SCENARIO(jobs_reconnect_through_a_published_port, ONCE) {
  char port[MPI_MAX_PORT_NAME] = "";
  if (rank == 0) {
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name("a service: 100%", MPI_INFO_NULL, port);
  }
  MPI_Comm inter = spawn_role(comm, "client", 2);
  MPI_Comm_disconnect(&inter);
  meet_again_and_again(true, port);
  if (rank != 0) return;
  MPI_Unpublish_name("a service: 100%", MPI_INFO_NULL, port);
  MPI_Close_port(port);
}

SCENARIO(halves_of_one_job_connect, ONCE) {
  char port[MPI_MAX_PORT_NAME];
  MPI_Comm half, inter;
  if (ranks < 2) return;
  if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Bcast(port, sizeof port, MPI_CHAR, 0, comm);
  MPI_Comm_split(comm, rank % 2, rank, &half);
  if (rank % 2 == 1) {
    /* A caller that has given up is not the one that is accepted. */
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "timeout", "0.05");
    MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
    CHECK_CAUSE(MPI_Comm_connect(port, info, 0, half, &inter), MPI_ERR_PORT, "in time");
    MPI_Info_free(&info);
  }
  MPI_Barrier(comm);
  if (rank % 2 == 0) {
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, half, &inter);
  } else {
    char *digit = strchr(port, '/') + 1;
    const char right = *digit;
    *digit = right == '0' ? '1' : '0';
    CHECK_CAUSE(MPI_Comm_connect(port, MPI_INFO_NULL, 0, half, &inter), MPI_ERR_PORT, "refused");
    *digit = right;
    /* As it comes from a file. */
    strcat(port, "\r\n");
    CHECK_EQUAL(MPI_Comm_connect(port, MPI_INFO_NULL, 0, half, &inter), MPI_SUCCESS);
  }
  greet_all(inter);
  MPI_Comm_disconnect(&inter);
  MPI_Comm_free(&half);
  if (rank == 0) MPI_Close_port(port);
}

SCENARIO(bad_ports_and_names, ONCE | PROMISE) {
  char port[MPI_MAX_PORT_NAME], found[MPI_MAX_PORT_NAME], service[32];
  MPI_Comm inter;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Close_port(port);
  CHECK_ERROR(MPI_Close_port(port), MPI_ERR_PORT);
  CHECK_CAUSE(MPI_Comm_accept(port, MPI_INFO_NULL, 0, comm, &inter), MPI_ERR_PORT, "no open port");
  CHECK_CAUSE(MPI_Comm_connect(port, MPI_INFO_NULL, 0, comm, &inter), MPI_ERR_PORT, "closed");
  CHECK_CAUSE(MPI_Comm_connect("x", MPI_INFO_NULL, 0, comm, &inter), MPI_ERR_PORT, "'x' is not");
  CHECK_ERROR(MPI_Comm_join(-1, &inter), MPI_ERR_ARG);

  snprintf(service, sizeof service, "service %d", rank);
  CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME);
  CHECK_EQUAL(MPI_Publish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
  CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE);
  CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE);
  CHECK(MPI_Lookup_name(service, MPI_INFO_NULL, found) == 0 && strcmp(found, port) == 0);
  CHECK_EQUAL(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
  CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_ERR_SERVICE);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

/* An address in the name leads to a listener on the caller's own machine. */
SCENARIO(a_listener_on_this_machine_hears_no_secret, ONCE | PROMISE) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  CHECK(bind(listener, (struct sockaddr *)&address, length) == 0 && listen(listener, 1) == 0);
  CHECK(getsockname(listener, (struct sockaddr *)&address, &length) == 0);
  char port[MPI_MAX_PORT_NAME], heard = 0;
  snprintf(port, sizeof port, "transom-absent/%032d/%d/127.0.0.1", 0, ntohs(address.sin_port));
  MPI_Comm alone, inter;
  MPI_Comm_dup(MPI_COMM_SELF, &alone);
  MPI_Comm_set_errhandler(alone, MPI_ERRORS_RETURN);
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "timeout", "5");
  CHECK_ERROR(MPI_Comm_connect(port, info, 0, alone, &inter), MPI_ERR_PORT);
  const int call = accept(listener, NULL, NULL);
  CHECK_EQUAL(read(call, &heard, 1), 0);
  close(call);
  close(listener);
  MPI_Info_free(&info);
  MPI_Comm_free(&alone);
}

static int accept_within(const char *port, const char *seconds, MPI_Comm alone, MPI_Comm *inter) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "timeout", seconds);
  const int outcome = MPI_Comm_accept(port, info, 0, alone, inter);
  MPI_Info_free(&info);
  return outcome;
}

static MPI_Comm alone_with_errors_returned(void) {
  MPI_Comm alone;
  MPI_Comm_dup(MPI_COMM_SELF, &alone);
  MPI_Comm_set_errhandler(alone, MPI_ERRORS_RETURN);
  return alone;
}

/* Goes as far as the port's answer, as a caller does that is then stopped. */
static int begin_a_call(const char *port) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  memcpy(&address.sun_path[1], port, strcspn(port, "/"));
  const int call = socket(AF_UNIX, SOCK_STREAM, 0);
  CHECK(connect(call, (struct sockaddr *)&address, sizeof address) == 0);
  CHECK_EQUAL(write(call, (char[32]){0}, 32), 32);
  return call;
}

SCENARIO(a_stopped_caller_does_not_hold_up_accept, ONCE | PROMISE) {
  char port[MPI_MAX_PORT_NAME], answer[100];
  MPI_Comm alone = alone_with_errors_returned(), inter;
  MPI_Open_port(MPI_INFO_NULL, port);
  const int call = begin_a_call(port);
  do {
    CHECK_CAUSE(accept_within(port, "0.05", alone, &inter), MPI_ERR_PORT, "nobody connected");
  } while (recv(call, answer, sizeof answer, MSG_DONTWAIT) <= 0);
  CHECK_EQUAL(recv(call, answer, sizeof answer, MSG_DONTWAIT), 0);
  close(call);
  MPI_Close_port(port);
  MPI_Comm_free(&alone);
}

struct Waiter {
  char port[MPI_MAX_PORT_NAME];
  MPI_Comm alone;
};

static void *accept_until_closed(void *argument) {
  struct Waiter *waiter = argument;
  MPI_Comm inter;
  CHECK_CAUSE(accept_within(waiter->port, "0", waiter->alone, &inter), MPI_ERR_PORT, "closed");
  return NULL;
}

SCENARIO(a_timeout_holds_while_another_thread_accepts, ONCE | PROMISE) {
  struct Waiter waiter = {.alone = alone_with_errors_returned()};
  MPI_Comm alone = alone_with_errors_returned(), inter;
  pthread_t thread;
  char answer;
  MPI_Open_port(MPI_INFO_NULL, waiter.port);
  CHECK(pthread_create(&thread, NULL, accept_until_closed, &waiter) == 0);
  const int call = begin_a_call(waiter.port);
  CHECK_EQUAL(read(call, &answer, 1), 1);
  CHECK_CAUSE(accept_within(waiter.port, "0.05", alone, &inter), MPI_ERR_PORT, "nobody connected");
  MPI_Close_port(waiter.port);
  pthread_join(thread, NULL);
  close(call);
  MPI_Comm_free(&waiter.alone);
  MPI_Comm_free(&alone);
}

SCENARIO(a_server_that_polls_admits_every_caller, ONCE | PROMISE) {
  enum { ROUNDS = 5 };
  char port[MPI_MAX_PORT_NAME];
  MPI_Comm alone = alone_with_errors_returned(), inter;
  if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Bcast(port, sizeof port, MPI_CHAR, 0, comm);
  for (int left = ROUNDS * (rank == 0 ? ranks - 1 : 1); left > 0; left--) {
    if (rank == 0) {
      while (accept_within(port, "0.000001", alone, &inter) != MPI_SUCCESS) continue;
    } else {
      CHECK_EQUAL(MPI_Comm_connect(port, MPI_INFO_NULL, 0, alone, &inter), MPI_SUCCESS);
    }
    MPI_Comm_disconnect(&inter);
  }
  if (rank == 0) MPI_Close_port(port);
  MPI_Comm_free(&alone);
}

static void join_over(int socket) {
  char byte = 0;
  MPI_Comm inter;
  MPI_Comm_join(socket, &inter);
  CHECK(write(socket, "x", 1) == 1 && read(socket, &byte, 1) == 1 && byte == 'x');
  greet_all(inter);
  MPI_Comm_disconnect(&inter);
  close(socket);
}

ROLE(joiner) {
  struct sockaddr_storage address;
  int length;
  MPI_Status status;
  MPI_Recv(&address, sizeof address, MPI_BYTE, 0, 0, parent, &status);
  MPI_Get_count(&status, MPI_BYTE, &length);
  MPI_Comm_disconnect(&parent);
  const int connection = socket(AF_UNIX, SOCK_STREAM, 0);
  CHECK(connect(connection, (struct sockaddr *)&address, length) == 0);
  join_over(connection);
}

SCENARIO(join_leaves_the_socket_quiet, ONCE) {
  if (rank != 0) return;
  struct sockaddr_storage address = {.ss_family = AF_UNIX};
  socklen_t length = sizeof address;
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  /* Linux picks an abstract name. */
  CHECK(bind(listener, (struct sockaddr *)&address, sizeof(sa_family_t)) == 0);
  CHECK(listen(listener, 1) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &length) == 0);
  MPI_Comm inter = spawn_role(MPI_COMM_SELF, "joiner", 1);
  MPI_Send(&address, (int)length, MPI_BYTE, 0, 0, inter);
  MPI_Comm_disconnect(&inter);
  join_over(accept(listener, NULL, NULL));
  close(listener);
}
