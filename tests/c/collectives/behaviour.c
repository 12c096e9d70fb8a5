/* Ordering, progress, lifetimes and errors of collectives. */
#include "harness.h"
#include "run_threads.h"

SCENARIO(barrier_waits_for_every_rank, ONCE) {
  for (int late = 0; late < ranks; ++late) {
    MPI_Request request;
    int done = 0;
    if (rank != late) {
      MPI_Ibarrier(comm, &request);
      for (int i = 0; i < 20; ++i) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      CHECK(!done);
      MPI_Send(NULL, 0, MPI_INT, late, late, comm);
    } else {
      for (int i = 1; i < ranks; ++i) {
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, late, comm, MPI_STATUS_IGNORE);
      }
      MPI_Ibarrier(comm, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

SCENARIO(many_collectives_at_once, ONCE) {
  enum { COUNT = 300 };
  int sums[COUNT];
  MPI_Request requests[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    sums[i] = i + rank;
    MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, comm, &requests[i]);
  }
  for (int i = COUNT - 1; i >= 0; --i) {
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    CHECK_EQUAL(sums[i], i * ranks + ranks * (ranks - 1) / 2);
  }
}

SCENARIO(persistent_collectives_start_in_any_order, ONCE) {
  int values[2] = {0, 0};
  MPI_Request requests[2];
  for (int i = 0; i < 2; ++i) {
    MPI_Bcast_init(&values[i], 1, MPI_INT, 0, comm, MPI_INFO_NULL, &requests[i]);
  }
  for (int round = 1; round <= 3; ++round) {
    if (rank == 0) values[0] = round, values[1] = -round;
    MPI_Start(&requests[rank % 2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(values[0] == round && values[1] == -round);
  }
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
}

static void add_words(void *in, void *inout, int *count, MPI_Datatype *type) {
  int bytes = 0;
  CHECK_EQUAL(MPI_Type_size(*type, &bytes), MPI_SUCCESS);
  for (int i = 0; i < *count * bytes / 4; ++i) ((int *)inout)[i] += ((int *)in)[i];
}

SCENARIO(collective_outlives_its_handles, ONCE) {
  MPI_Comm copy;
  MPI_Datatype pair;
  MPI_Op op;
  MPI_Request request;
  int values[2] = {1, 2};
  MPI_Comm_dup(comm, &copy);
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Op_create(add_words, 1, &op);
  MPI_Iallreduce(MPI_IN_PLACE, values, 1, pair, op, copy, &request);
  MPI_Op_free(&op);
  MPI_Type_free(&pair);
  MPI_Comm_free(&copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(values[0] == ranks && values[1] == 2 * ranks);
}

static void reduce_on_own_communicator(int thread, void *communicators) {
  for (int i = 0; i < 50; ++i) {
    MPI_Comm copy;
    MPI_Request request;
    int sum = thread + i;
    MPI_Comm_idup(((MPI_Comm *)communicators)[thread], &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, copy, &request);
    MPI_Barrier(copy);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(sum, (thread + i) * ranks);
    MPI_Comm_free(&copy);
  }
}

SCENARIO(collectives_from_threads, ONCE) {
  MPI_Comm communicators[3];
  for (int i = 0; i < 3; ++i) MPI_Comm_dup(comm, &communicators[i]);
  run_threads(3, reduce_on_own_communicator, communicators);
  for (int i = 0; i < 3; ++i) MPI_Comm_free(&communicators[i]);
}

/* With one or two ranks in a periodic dimension, both neighbours are the same rank. */
SCENARIO(neighbours_on_a_grid, ONCE) {
  MPI_Comm grid;
  int sent[6], got[6], neighbours[6];
  MPI_Cart_create(comm, 3, (int[]){ranks, 1, 1}, (int[]){1, 1, 0}, 0, &grid);
  for (int d = 0; d < 3; ++d)
    MPI_Cart_shift(grid, d, 1, &neighbours[2 * d], &neighbours[2 * d + 1]);
  for (int i = 0; i < 6; ++i) sent[i] = 10 * rank + i, got[i] = -1;
  MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, grid);
  for (int i = 0; i < 6; ++i) CHECK_EQUAL(got[i], i < 4 ? 10 * neighbours[i] + (i ^ 1) : -1);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, grid);
  for (int i = 0; i < 6; ++i) CHECK_EQUAL(got[i], i < 4 ? neighbours[i] : -1);
  MPI_Comm_free(&grid);
}

SCENARIO(neighbours_with_a_repeated_edge, ONCE) {
  MPI_Comm graph;
  MPI_Request request;
  const int sent[3] = {rank, rank + 100, rank + 200};
  int got[3] = {0, 0, 0};
  MPI_Dist_graph_create_adjacent(comm, 2, (int[]){previous, previous}, MPI_UNWEIGHTED, 2,
                                 (int[]){next, next}, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph);
  const int counts[2] = {1, 2}, from[2] = {0, 1}, to[2] = {2, 0};
  MPI_Ineighbor_alltoallv(sent, counts, from, MPI_INT, got, counts, to, MPI_INT, graph, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(got[2] == previous && got[0] == previous + 100 && got[1] == previous + 200);
  MPI_Comm_free(&graph);
}

SCENARIO(bad_arguments_leave_collectives_in_step, ONCE | PROMISE) {
  int one = 1, sum = 0, counts[64] = {-3};
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  if (rank == 0) {
    CHECK_CAUSE(MPI_Bcast(&one, 1, MPI_INT, ranks, comm), MPI_ERR_ROOT, "has ranks 0..");
    CHECK_CAUSE(MPI_Allreduce(&one, &one, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER,
                "MPI_IN_PLACE");
    CHECK_ERROR(MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_MINLOC, comm), MPI_ERR_OP);
    CHECK_ERROR(MPI_Allreduce(&one, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER);
    CHECK_CAUSE(MPI_Gatherv(&one, 1, MPI_INT, &sum, counts, counts, MPI_INT, 0, comm),
                MPI_ERR_COUNT, "recvcounts[0] is -3");
    CHECK_ERROR(MPI_Gatherv(&one, 1, MPI_INT, &sum, NULL, NULL, MPI_INT, 0, comm), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Neighbor_allgather(&one, 1, MPI_INT, &sum, 1, MPI_INT, comm), MPI_ERR_TOPOLOGY);
  }
  MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm);
  CHECK_EQUAL(sum, ranks);
}

SCENARIO(mismatched_lengths_are_reported, ONCE | PROMISE) {
  int values[2] = {1, 2};
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int long_root = MPI_Bcast(values, rank == 0 ? 2 : 1, MPI_INT, 0, comm);
  const int short_root = MPI_Bcast(values, rank == 0 ? 1 : 2, MPI_INT, 0, comm);
  if (rank != 1) return;
  CHECK_ERROR(long_root, MPI_ERR_TRUNCATE);
  CHECK_CAUSE(short_root, MPI_ERR_NOT_SAME, "rank 0 sent 4 bytes where this rank expected 8");
}

SCENARIO(blocking_and_immediate_may_cross, ONCE | PROMISE) {
  int sum;
  MPI_Request request;
  if (rank % 2 == 0) MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
  MPI_Barrier(comm);
  if (rank % 2 == 1) MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_EQUAL(sum, ranks * (ranks - 1) / 2);
}
