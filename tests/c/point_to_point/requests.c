/* Completing, cancelling and freeing requests of every kind. */
#include "harness.h"

static bool was_cancelled(MPI_Request *request) {
  MPI_Status status;
  int cancelled = 0;
  MPI_Cancel(request);
  MPI_Wait(request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  return cancelled;
}

SCENARIO(cancelled_receive_takes_nothing, ONCE) {
  MPI_Request request;
  int got = -1;
  MPI_Recv_init(&got, 1, MPI_INT, previous, 0, comm, &request);
  MPI_Start(&request);
  CHECK(was_cancelled(&request));
  MPI_Barrier(comm);
  MPI_Start(&request);
  MPI_Ssend(&rank, 1, MPI_INT, next, 0, comm);
  MPI_Barrier(comm);
  CHECK(!was_cancelled(&request));
  CHECK_EQUAL(got, previous);
  MPI_Request_free(&request);
}

SCENARIO(cancelled_send_is_never_seen, ONCE | PROMISE) {
  MPI_Request request;
  int found = 1;
  for (int to_self = 0; to_self < 2; ++to_self) {
    MPI_Issend(&rank, 1, MPI_INT, to_self ? rank : next, 0, comm, &request);
    CHECK(was_cancelled(&request));
  }
  MPI_Barrier(comm);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &found, MPI_STATUS_IGNORE);
  CHECK(!found);
}

SCENARIO(freed_sends_still_arrive, ONCE) {
  int values[100], got = -1;
  for (int i = 0; i < 100; ++i) {
    MPI_Request request;
    values[i] = i;
    MPI_Issend(&values[i], 1, MPI_INT, next, 0, comm, &request);
    MPI_Request_free(&request);
  }
  for (int i = 0; i < 100; ++i) {
    MPI_Recv(&got, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, i);
  }
  MPI_Barrier(comm);
}

SCENARIO(any_some_and_all, ONCE) {
  MPI_Request requests[4] = {MPI_REQUEST_NULL};
  MPI_Status statuses[4];
  int got[4], index, flag, count, indices[4];
  MPI_Recv_init(&got[1], 1, MPI_INT, rank, 1, comm, &requests[1]);
  for (int i = 2; i < 4; ++i) MPI_Irecv(&got[i], 1, MPI_INT, rank, i, comm, &requests[i]);
  MPI_Testany(4, requests, &index, &flag, statuses);
  CHECK(!flag && index == MPI_UNDEFINED);

  MPI_Send(&rank, 1, MPI_INT, rank, 3, comm);
  MPI_Testall(4, requests, &flag, statuses);
  CHECK(!flag && requests[3] != MPI_REQUEST_NULL);
  MPI_Request_get_status_some(4, requests, &count, indices, statuses);
  CHECK(count == 1 && indices[0] == 3 && requests[3] != MPI_REQUEST_NULL);
  MPI_Waitany(4, requests, &index, statuses);
  CHECK(index == 3 && statuses[0].MPI_TAG == 3 && requests[3] == MPI_REQUEST_NULL);

  MPI_Send(&rank, 1, MPI_INT, rank, 2, comm);
  MPI_Waitsome(4, requests, &count, indices, statuses);
  CHECK(count == 1 && indices[0] == 2 && statuses[0].MPI_TAG == 2);
  MPI_Waitsome(4, requests, &count, indices, statuses);
  CHECK_EQUAL(count, MPI_UNDEFINED);
  MPI_Waitall(4, requests, statuses);
  CHECK(requests[1] != MPI_REQUEST_NULL && statuses[1].MPI_SOURCE == MPI_ANY_SOURCE);
  MPI_Request_free(&requests[1]);
}

static int handled;

static void count_error(MPI_Comm *owner, int *code, ...) {
  (void)owner, (void)code;
  ++handled;
}

SCENARIO(failure_goes_to_the_handler_of_a_freed_communicator, ONCE | PROMISE) {
  MPI_Comm copy;
  MPI_Errhandler handler;
  MPI_Request requests[3];
  MPI_Status statuses[3];
  int out[2] = {1, 2}, in[3];
  MPI_Comm_dup(comm, &copy);
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(copy, handler);
  MPI_Errhandler_free(&handler);
  for (int i = 0; i < 3; ++i) {
    MPI_Irecv(&in[i], 1, MPI_INT, rank, i, copy, &requests[i]);
    MPI_Send(out, i == 1 ? 2 : 1, MPI_INT, rank, i, copy);
    statuses[i].MPI_ERROR = -1;
  }
  MPI_Comm_free(&copy);
  handled = 0;
  CHECK_CAUSE(MPI_Waitall(3, requests, statuses), MPI_ERR_IN_STATUS, "request 1");
  CHECK_ERROR(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
  CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[2].MPI_ERROR == MPI_SUCCESS);
  CHECK(handled == 1 && requests[1] == MPI_REQUEST_NULL);
}

SCENARIO(misused_requests, ONCE | PROMISE) {
  MPI_Request requests[2], stale;
  int got;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Irecv(&got, 1, MPI_INT, rank, 0, comm, &requests[0]);
  stale = requests[1] = requests[0];
  CHECK_CAUSE(MPI_Start(&requests[0]), MPI_ERR_REQUEST, "not persistent");
  CHECK_CAUSE(MPI_Pready(0, requests[0]), MPI_ERR_REQUEST, "MPI_Psend_init");
  CHECK_CAUSE(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE), MPI_ERR_REQUEST, "both 0 and 1");
  CHECK(was_cancelled(&requests[0]));
  CHECK_ERROR(MPI_Wait(&stale, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

SCENARIO(partitioned_requests_pair_in_the_order_made, ONCE) {
  int out[2][12], in[2][12], arrived = 1;
  MPI_Request requests[4];
  for (int i = 0; i < 2; ++i) {
    MPI_Psend_init(out[i], 4, 3, MPI_INT, next, 0, comm, MPI_INFO_NULL, &requests[i]);
    MPI_Precv_init(in[i], 2, 6, MPI_INT, previous, 0, comm, MPI_INFO_NULL, &requests[2 + i]);
  }
  for (int round = 0; round < 2; ++round) {
    MPI_Startall(4, requests);
    MPI_Parrived(requests[2], 0, &arrived);
    CHECK(!arrived);
    MPI_Barrier(comm);
    for (int i = 0; i < 24; ++i) out[i / 12][i % 12] = 100 * round + i;
    MPI_Pready_range(0, 3, requests[1]);
    MPI_Pready(2, requests[0]);
    MPI_Pready_list(3, (int[]){3, 0, 1}, requests[0]);
    while (!arrived) MPI_Parrived(requests[2], 1, &arrived);
    CHECK_EQUAL(in[0][11], 100 * round + 11);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 24; ++i) CHECK_EQUAL(in[i / 12][i % 12], 100 * round + i);
  }
  for (int i = 0; i < 4; ++i) MPI_Request_free(&requests[i]);
}

static int note(void *log, const char *event) {
  strcat(log, event);
  return MPI_SUCCESS;
}

static int on_query(void *log, MPI_Status *status) {
  status->MPI_TAG = 42;
  MPI_Status_set_elements(status, MPI_INT, 3);
  return note(log, "query ");
}

static int on_free(void *log) { return note(log, "free "); }
static int on_cancel(void *log, int complete) { return note(log, complete ? "late " : "cancel "); }

SCENARIO(generalized_request_callbacks, ONCE) {
  char log[64] = "";
  MPI_Request request, copy;
  MPI_Status status;
  int flag = 1, count = 0;
  MPI_Grequest_start(on_query, on_free, on_cancel, log, &request);
  MPI_Test(&request, &flag, &status);
  MPI_Cancel(&request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(!flag && status.MPI_TAG == 42 && count == 3 && strcmp(log, "cancel query free ") == 0);

  log[0] = '\0';
  MPI_Grequest_start(on_query, on_free, on_cancel, log, &request);
  copy = request;
  MPI_Request_free(&request);
  CHECK(log[0] == '\0');
  MPI_Grequest_complete(copy);
  CHECK(strcmp(log, "free ") == 0);
}
