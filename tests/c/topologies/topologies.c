#include "harness.h"

static int kind_of(MPI_Comm communicator) {
  int kind;
  MPI_Topo_test(communicator, &kind);
  return kind;
}

SCENARIO(balanced_dimensions, ONCE | PROMISE) {
  int dims[40] = {0, 3, 0};
  MPI_Dims_create(216, 3, dims);
  CHECK(dims[0] == 9 && dims[1] == 3 && dims[2] == 8);
  memset(dims, 0, sizeof dims);
  MPI_Dims_create(5040, 3, dims); /* 20 x 18 x 14 has the same spread. */
  CHECK(dims[0] == 21 && dims[1] == 16 && dims[2] == 15);
  memset(dims, 0, sizeof dims);
  MPI_Dims_create(2147483647, 2, dims);
  CHECK(dims[0] == 2147483647 && dims[1] == 1);
  memset(dims, 0, sizeof dims);
  MPI_Dims_create(2095133040, 40, dims); /* No int has more divisors. */
  CHECK(dims[0] == 19 && dims[5] == 5 && dims[13] == 2 && dims[14] == 1 && dims[39] == 1);

  for (int nodes = 1; nodes <= 300; ++nodes) {
    int spread = nodes;
    for (int low = 1; low * low * low <= nodes; ++low) {
      for (int middle = low; low * middle * middle <= nodes; ++middle) {
        const int high = nodes / (low * middle);
        if (low * middle * high == nodes && high - low < spread) spread = high - low;
      }
    }
    memset(dims, 0, sizeof dims);
    MPI_Dims_create(nodes, 3, dims);
    CHECK(dims[0] * dims[1] * dims[2] == nodes && dims[0] >= dims[1] && dims[1] >= dims[2]);
    CHECK_EQUAL(dims[0] - dims[2], spread);
  }
}

SCENARIO(grid_and_its_rows, ONCE) {
  int dims[2] = {0, 0}, got_dims[2], periods[2], coords[2], number, source, destination;
  MPI_Comm grid, copy, row;
  MPI_Dims_create(ranks, 2, dims);
  MPI_Cart_create(comm, 2, dims, (int[]){0, 1}, 0, &grid);
  MPI_Comm_dup(grid, &copy);
  MPI_Comm_free(&grid);
  CHECK(kind_of(copy) == MPI_CART && kind_of(comm) == MPI_UNDEFINED);

  MPI_Cart_get(copy, 2, got_dims, periods, coords);
  CHECK(got_dims[0] == dims[0] && got_dims[1] == dims[1] && !periods[0] && periods[1]);
  CHECK(coords[0] == rank / dims[1] && coords[1] == rank % dims[1]);
  MPI_Cart_rank(copy, (int[]){coords[0], coords[1] - 3 * dims[1]}, &number);
  CHECK_EQUAL(number, rank);
  MPI_Cart_shift(copy, 0, 1, &source, &destination);
  CHECK_EQUAL(source, coords[0] > 0 ? rank - dims[1] : MPI_PROC_NULL);
  CHECK_EQUAL(destination, coords[0] < dims[0] - 1 ? rank + dims[1] : MPI_PROC_NULL);
  MPI_Cart_shift(copy, 1, 1, &source, &destination);
  CHECK_EQUAL(destination, rank - coords[1] + (coords[1] + 1) % dims[1]);

  MPI_Cart_sub(copy, (int[]){0, 1}, &row);
  MPI_Cart_get(row, 1, got_dims, periods, &number);
  CHECK(got_dims[0] == dims[1] && periods[0] && number == coords[1]);
  MPI_Allreduce(&rank, &number, 1, MPI_INT, MPI_MIN, row);
  CHECK_EQUAL(number, coords[0] * dims[1]);
  MPI_Comm_free(&row);
  MPI_Comm_free(&copy);
}

SCENARIO(graph_of_fewer_ranks, ONCE) {
  if (ranks < 3) return;
  const int index[] = {2, 3, 4}, edges[] = {1, 2, 0, 0};
  int mapped, nodes, count, neighbours[4], got_index[3];
  MPI_Comm graph;
  MPI_Graph_map(comm, 3, index, edges, &mapped);
  MPI_Graph_create(comm, 3, index, edges, 0, &graph);
  CHECK_EQUAL(mapped, rank < 3 ? rank : MPI_UNDEFINED);
  CHECK_EQUAL(graph == MPI_COMM_NULL, rank >= 3);
  if (rank >= 3) return;
  MPI_Graphdims_get(graph, &nodes, &count);
  CHECK(kind_of(graph) == MPI_GRAPH && nodes == 3 && count == 4);
  MPI_Graph_get(graph, 3, 4, got_index, neighbours);
  CHECK(memcmp(got_index, index, sizeof index) == 0 &&
        memcmp(neighbours, edges, sizeof edges) == 0);
  MPI_Graph_neighbors_count(graph, rank, &count);
  MPI_Graph_neighbors(graph, rank, count, neighbours);
  CHECK(count == (rank == 0 ? 2 : 1) && neighbours[0] == (rank == 0 ? 1 : 0));
  MPI_Comm_free(&graph);
}

/* Each rank has one edge, to the next, whose weight is 10 more than its own number. */
static void check_ring(MPI_Comm ring, int is_weighted) {
  int in, out, weighted, source, destination, in_weight = -1, out_weight = -1, received;
  MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted);
  CHECK(kind_of(ring) == MPI_DIST_GRAPH && in == 1 && out == 1 && weighted == is_weighted);
  MPI_Dist_graph_neighbors(ring, 1, &source, &in_weight, 1, &destination, &out_weight);
  CHECK(source == previous && destination == next);
  if (is_weighted) CHECK(in_weight == previous + 10 && out_weight == rank + 10);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, &received, 1, MPI_INT, ring);
  CHECK_EQUAL(received, previous);
  MPI_Comm_free(&ring);
}

SCENARIO(distributed_rings, ONCE) {
  MPI_Comm ring;
  MPI_Dist_graph_create_adjacent(comm, 1, &previous, (int[]){previous + 10}, 1, &next,
                                 (int[]){rank + 10}, MPI_INFO_NULL, 0, &ring);
  check_ring(ring, 1);
  /* Each rank gives the edge of another. */
  const int after_next = (next + 1) % ranks;
  MPI_Dist_graph_create(comm, 1, &next, (int[]){1}, &after_next, (int[]){next + 10}, MPI_INFO_NULL,
                        0, &ring);
  check_ring(ring, 1);
  MPI_Dist_graph_create(comm, 1, &rank, (int[]){1}, &next, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &ring);
  check_ring(ring, 0);
}

SCENARIO(bad_topologies, ONCE | PROMISE) {
  MPI_Comm made;
  int number, dims[] = {4, 0};
  const int zero[] = {0}, one[] = {1};
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Dims_create(6, 2, dims), MPI_ERR_DIMS, "no multiple of 4");
  CHECK_EQUAL(dims[1], 0);
  CHECK_CAUSE(MPI_Cartdim_get(comm, &number), MPI_ERR_TOPOLOGY, "no Cartesian topology");
  CHECK_CAUSE(MPI_Cart_create(comm, 1, (int[]){ranks + 1}, zero, 0, &made), MPI_ERR_ARG, "needs");
  CHECK_CAUSE(MPI_Cart_create(comm, 1, zero, zero, 0, &made), MPI_ERR_DIMS, "dims[0] is 0");
  CHECK_CAUSE(MPI_Graph_create(comm, 1, one, one, 0, &made), MPI_ERR_ARG, "edges[0] is 1");
  CHECK_CAUSE(MPI_Dist_graph_create(comm, 1, zero, one, &ranks, one, MPI_INFO_NULL, 0, &made),
              MPI_ERR_RANK, "destinations[0]");

  MPI_Cart_create(comm, 1, &ranks, zero, 0, &made);
  CHECK_CAUSE(MPI_Cart_rank(made, &ranks, &number), MPI_ERR_ARG, "not periodic");
  CHECK_ERROR(MPI_Cart_coords(made, ranks, 1, &number), MPI_ERR_RANK);
  CHECK_ERROR(MPI_Cart_shift(made, 1, 1, &number, &number), MPI_ERR_ARG);
  CHECK_ERROR(MPI_Graph_neighbors_count(made, 0, &number), MPI_ERR_TOPOLOGY);
  MPI_Comm_free(&made);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
