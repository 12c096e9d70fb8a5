/* Sending, matching and probing. */
#include "harness.h"
#include "run_threads.h"

/* In ints: within a cell, one fragment, several, and past the eager limit and the ring. */
static const int lengths[] = {0, 1, 100, 5000, 16384, 16385, 400000};

static int *numbered(int count, int from) {
  int *values = malloc((count + 1) * sizeof *values);
  for (int i = 0; i < count; ++i) values[i] = from * 1000003 + i;
  values[count] = -1;
  return values;
}

/* Frees the values. */
static void expect_numbered(int *values, int count, int from) {
  for (int i = 0; i < count; ++i) {
    if (values[i] != from * 1000003 + i) FAIL("element %d of %d is %d", i, count, values[i]);
  }
  CHECK_EQUAL(values[count], -1);
  free(values);
}

static void expect_status(const MPI_Status *status, int source, int tag, int count) {
  int got = -1;
  MPI_Get_count(status, MPI_INT, &got);
  CHECK_EQUAL(status->MPI_SOURCE, source);
  CHECK_EQUAL(status->MPI_TAG, tag);
  CHECK_EQUAL(got, count);
}

SCENARIO(every_mode_and_length, ONCE) {
  int (*const modes[])(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *) = {
      MPI_Isend, MPI_Issend, MPI_Ibsend};
  void *detached;
  int size;
  MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
  for (int trial = 0; trial < LENGTH(lengths) * LENGTH(modes) * 4; ++trial) {
    const bool is_early = trial % 2, to_self = trial / 2 % 2;
    const int count = lengths[trial / 4 % LENGTH(lengths)], source = to_self ? rank : previous;
    int *out = numbered(count, rank), *in = numbered(count, 999);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    if (!is_early) MPI_Irecv(in, count + 1, MPI_INT, source, trial, comm, &requests[0]);
    MPI_Barrier(comm);
    modes[trial / 4 / LENGTH(lengths)](out, count, MPI_INT, to_self ? rank : next, trial, comm,
                                       &requests[1]);
    if (is_early) {
      MPI_Probe(source, MPI_ANY_TAG, comm, &statuses[0]);
      expect_status(&statuses[0], source, trial, count);
      MPI_Irecv(in, count + 1, MPI_INT, MPI_ANY_SOURCE, trial, comm, &requests[0]);
    }
    MPI_Waitall(2, requests, statuses);
    expect_status(&statuses[0], source, trial, count);
    expect_numbered(in, count, source);
    free(out);
  }
  MPI_Comm_detach_buffer(comm, &detached, &size);
  CHECK(detached == MPI_BUFFER_AUTOMATIC);
}

SCENARIO(small_sends_need_no_receive, ONCE | PROMISE) {
  for (int i = 0; i < 3000; ++i) MPI_Send(&i, 1, MPI_INT, next, i % 3, comm);
  for (int i = 0, got = -1; i < 3000; ++i) {
    MPI_Recv(&got, 1, MPI_INT, previous, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, i);
  }
}

SCENARIO(synchronous_send_waits_for_its_receive, ONCE) {
  MPI_Request request;
  int done = 1, got = -1;
  MPI_Issend(&rank, 1, MPI_INT, next, 0, comm, &request);
  MPI_Probe(previous, 0, comm, MPI_STATUS_IGNORE);
  MPI_Barrier(comm);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  CHECK(!done);
  MPI_Barrier(comm);
  MPI_Recv(&got, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_EQUAL(got, previous);
}

SCENARIO(receives_match_in_the_order_posted, ONCE) {
  const int sources[] = {MPI_ANY_SOURCE, previous, previous, MPI_ANY_SOURCE, previous};
  const int tags[] = {9, 5, MPI_ANY_TAG, 5, 5}, sent_tags[] = {5, 5, 5, 5, 9};
  int got[5];
  MPI_Request requests[5];
  for (int i = 0; i < 5; ++i)
    MPI_Irecv(&got[i], 1, MPI_INT, sources[i], tags[i], comm, &requests[i]);
  MPI_Barrier(comm);
  for (int i = 0; i < 5; ++i) MPI_Rsend(&i, 1, MPI_INT, next, sent_tags[i], comm);
  MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 5; ++i) CHECK_EQUAL(got[i], (i + 4) % 5);
}

/* With little memory for early messages, the sender changes protocol midway and back. */
SCENARIO(flood_keeps_its_order, ONCE) {
  enum { MESSAGES = 2000, COUNT = 50 };
  static MPI_Request requests[MESSAGES];
  int *out = numbered(MESSAGES + COUNT, 0), in[COUNT];
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < MESSAGES; ++i) {
      MPI_Isend(out + i, COUNT, MPI_INT, next, 0, comm, &requests[i]);
      if (i % 500 == 0) MPI_Barrier(comm);
    }
    for (int i = 0; i < MESSAGES; ++i) {
      MPI_Recv(in, COUNT, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
      CHECK(in[0] == i && in[COUNT - 1] == i + COUNT - 1);
    }
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
  }
  free(out);
}

/* Needs TRANSOM_UNEXPECTED_BYTES below 100,000. */
SCENARIO(early_messages_are_bounded, ONCE | PROMISE | BY_NAME) {
  static char block[50000];
  MPI_Request request;
  int done = 1;
  for (int i = 0; i < 2; ++i) MPI_Send(block, sizeof block, MPI_CHAR, next, i, comm);
  MPI_Probe(previous, 1, comm, MPI_STATUS_IGNORE);
  MPI_Barrier(comm);
  MPI_Isend(&rank, 1, MPI_INT, next, 2, comm, &request);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  CHECK(!done);
  MPI_Barrier(comm);
  for (int i = 0; i < 3; ++i) {
    MPI_Recv(block, sizeof block, MPI_CHAR, previous, i, comm, MPI_STATUS_IGNORE);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO(strided_exchange_in_place, ONCE) {
  for (int i = 1; i < LENGTH(lengths); ++i) {
    const int count = lengths[i];
    int *values = numbered(2 * count, rank);
    MPI_Datatype even;
    MPI_Request request;
    MPI_Type_vector(count, 1, 2, MPI_INT, &even);
    MPI_Type_commit(&even);
    MPI_Sendrecv_replace(values, 1, even, next, 0, previous, 0, comm, MPI_STATUS_IGNORE);
    MPI_Isendrecv_replace(values + 1, 1, even, next, 0, previous, 0, comm, &request);
    MPI_Type_free(&even);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_numbered(values, 2 * count, previous);
  }
}

SCENARIO(truncation_writes_only_the_buffer, ONCE | PROMISE) {
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  for (int i = 1; i < LENGTH(lengths); ++i) {
    const int count = lengths[i];
    int *out = numbered(count, rank), *in = numbered(count / 2, 999);
    CHECK_CAUSE(MPI_Sendrecv(out, count, MPI_INT, next, 7, in, count / 2, MPI_INT, previous, 7,
                             comm, MPI_STATUS_IGNORE),
                MPI_ERR_TRUNCATE, "with tag 7");
    expect_numbered(in, count / 2, previous);
    free(out);
  }
}

SCENARIO(message_ends_inside_an_element, ONCE | PROMISE) {
  int in[3];
  MPI_Datatype ends;
  MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
  MPI_Type_commit(&ends);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_CAUSE(
      MPI_Sendrecv("abc", 3, MPI_CHAR, next, 0, in, 1, ends, previous, 0, comm, MPI_STATUS_IGNORE),
      MPI_ERR_TYPE, "3 bytes");
  MPI_Type_free(&ends);
}

SCENARIO(empty_message_needs_no_type, ONCE | PROMISE) {
  MPI_Status status;
  MPI_Send(NULL, 0, MPI_DATATYPE_NULL, next, 4, comm);
  MPI_Recv(NULL, 0, MPI_DATATYPE_NULL, previous, 4, comm, &status);
  expect_status(&status, previous, 4, 0);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Send(&rank, 1, MPI_DATATYPE_NULL, next, 4, comm), MPI_ERR_TYPE);
}

SCENARIO(null_process, ONCE) {
  MPI_Status status;
  MPI_Message message;
  int value = 5;
  MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, comm);
  MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &status);
  expect_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
  MPI_Mprobe(MPI_PROC_NULL, 0, comm, &message, &status);
  CHECK(message == MPI_MESSAGE_NO_PROC);
  MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
  expect_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
  CHECK(message == MPI_MESSAGE_NULL && value == 5);
}

static void receive_any_length(int thread, void *unused) {
  (void)thread, (void)unused;
  for (int i = 0; i < LENGTH(lengths); ++i) {
    MPI_Message message;
    MPI_Status status;
    int count;
    MPI_Mprobe(previous, MPI_ANY_TAG, comm, &message, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK_EQUAL(count, lengths[status.MPI_TAG]);
    int *in = numbered(count, 999);
    MPI_Mrecv(in, count, MPI_INT, &message, MPI_STATUS_IGNORE);
    expect_numbered(in, count, previous);
  }
}

SCENARIO(matched_probes_from_threads, ONCE) {
  enum { THREADS = 3, MESSAGES = THREADS * LENGTH(lengths) };
  MPI_Request requests[MESSAGES];
  int *out = numbered(lengths[LENGTH(lengths) - 1], rank);
  for (int i = 0; i < MESSAGES; ++i) {
    MPI_Isend(out, lengths[i / THREADS], MPI_INT, next, i / THREADS, comm, &requests[i]);
  }
  run_threads(THREADS, receive_any_length, NULL);
  MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
  free(out);
}

SCENARIO(attached_buffer_limits_pending_sends, ONCE | PROMISE) {
  enum { COUNT = 100000, BYTES = COUNT * sizeof(int) + MPI_BSEND_OVERHEAD };
  int *out = numbered(COUNT, rank), *in = numbered(COUNT, 999), done = 1, size = 0;
  void *space = malloc(BYTES), *detached = NULL;
  MPI_Request flush;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Bsend(out, 1, MPI_INT, next, 0, comm), MPI_ERR_BUFFER, "no buffer");
  MPI_Buffer_attach(space, BYTES);
  CHECK_EQUAL(MPI_Bsend(out, COUNT, MPI_INT, next, 0, comm), MPI_SUCCESS);
  CHECK_CAUSE(MPI_Bsend(out, COUNT, MPI_INT, next, 0, comm), MPI_ERR_BUFFER, "400512 bytes");
  memset(out, 0, COUNT * sizeof(int));
  MPI_Buffer_iflush(&flush);
  MPI_Test(&flush, &done, MPI_STATUS_IGNORE);
  CHECK(!done);
  MPI_Barrier(comm);
  MPI_Recv(in, COUNT, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&flush, MPI_STATUS_IGNORE);
  MPI_Buffer_detach(&detached, &size);
  CHECK(detached == space && size == BYTES);
  expect_numbered(in, COUNT, previous);
  free(space);
  free(out);
}

SCENARIO(bad_envelopes, ONCE | PROMISE) {
  int value = 0;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Send(&value, 1, MPI_INT, ranks, 0, comm), MPI_ERR_RANK, "has ranks 0..");
  CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm), MPI_ERR_RANK);
  CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, comm), MPI_ERR_TAG);
  CHECK_ERROR(MPI_Send(NULL, 1, MPI_INT, 0, 0, comm), MPI_ERR_BUFFER);
  CHECK_CAUSE(MPI_Probe(0, -77, comm, MPI_STATUS_IGNORE), MPI_ERR_TAG, "-77");
}
