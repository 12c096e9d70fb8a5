/* The reductions, against the model. */
#include "model.h"

typedef struct {
  uint64_t *mine, *result;
  const void *from;
} Operands;

static Operands new_operands(const Case *c, int count, bool in_place) {
  Operands o = {new_array(c, count), new_array(c, count), NULL};
  fill(c, in_place ? o.result : o.mine, 0, count, c->id, 0);
  o.from = in_place ? MPI_IN_PLACE : o.mine;
  return o;
}

/* The result holds elements first.. of the reduction over `ranks` ranks. Frees the operands. */
static void expect_reduced(const Case *c, Operands o, int ranks, int first, int count) {
  for (int i = 0; i < count; ++i) expect_word(c, o.result, i, reduced(c, ranks, first + i));
  if (o.from == o.mine) {
    expect_word(c, o.result, count, UNTOUCHED);
    expect(c, o.mine, 0, count, c->id, 0);
  }
  free(o.mine);
  free(o.result);
}

static void check_reduce(const Case *c) {
  const Operands o = new_operands(c, c->count, c->in_place && c->is_root);
  RUN(c, Reduce, Ireduce, o.from, c->is_root ? o.result : NULL, c->count, c->type, c->op, c->root);
  expect_reduced(c, o, c->peers, 0, c->is_root ? c->count : 0);
}

static void check_allreduce(const Case *c) {
  const Operands o = new_operands(c, c->count, c->in_place);
  RUN(c, Allreduce, Iallreduce, o.from, o.result, c->count, c->type, c->op);
  expect_reduced(c, o, c->peers, 0, c->count);
}

static void check_reduce_scatters(const Case *c) {
  /* Both sides of an intercommunicator must have the same total. */
  const int each = (c->count / 8 + 1) * (c->is_inter ? c->peers : 1), total = each * c->size;
  Operands o = new_operands(c, total, c->in_place);
  RUN(c, Reduce_scatter_block, Ireduce_scatter_block, o.from, o.result, each, c->type, c->op);
  expect_reduced(c, o, c->peers, each * c->rank, each);

  int counts[MOST_RANKS], first = 0, left = total;
  for (int i = 0; i < c->size; left -= counts[i++]) {
    counts[i] = i + 1 == c->size ? left : varying_count(c, i, 0) % (left + 1);
    if (i < c->rank) first += counts[i];
  }
  o = new_operands(c, total, c->in_place);
  RUN(c, Reduce_scatter, Ireduce_scatter, o.from, o.result, counts, c->type, c->op);
  expect_reduced(c, o, c->peers, first, counts[c->rank]);
}

static void check_scans(const Case *c) {
  if (c->is_inter) return;
  Operands o = new_operands(c, c->count, c->in_place);
  RUN(c, Scan, Iscan, o.from, o.result, c->count, c->type, c->op);
  expect_reduced(c, o, c->rank + 1, 0, c->count);

  o = new_operands(c, c->count, c->in_place);
  RUN(c, Exscan, Iexscan, o.from, o.result, c->count, c->type, c->op);
  expect_reduced(c, o, c->rank, 0, c->rank == 0 ? 0 : c->count);
}

SCENARIO(random_reduces, ONCE) { for_each_case(check_reduce); }
SCENARIO(random_allreduces, ONCE) { for_each_case(check_allreduce); }
SCENARIO(random_reduce_scatters, ONCE) { for_each_case(check_reduce_scatters); }
SCENARIO(random_scans, ONCE) { for_each_case(check_scans); }

SCENARIO(allreduce_gives_all_ranks_the_same_bits, ONCE) {
  for (int count = 1; count <= 100000; count *= 10) {
    double *sums = malloc(2 * count * sizeof *sums), *first = sums + count;
    for (int i = 0; i < count; ++i) sums[i] = (rank % 2 ? -1e9 : 1e9) / (i + 3) + 1.0 / (rank + 7);
    MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, comm);
    memcpy(first, sums, count * sizeof *sums);
    MPI_Bcast(first, count, MPI_DOUBLE, 0, comm);
    CHECK(memcmp(first, sums, count * sizeof *sums) == 0);
    free(sums);
  }
}

SCENARIO(long_reduction_of_padded_pairs, ONCE) {
  enum { COUNT = 30000 };
  struct {
    double value;
    int index;
  } *pairs = malloc(COUNT * sizeof *pairs);
  for (int i = 0; i < COUNT; ++i) pairs[i].value = (rank + i) % ranks, pairs[i].index = rank;
  MPI_Allreduce(MPI_IN_PLACE, pairs, COUNT, MPI_DOUBLE_INT, MPI_MINLOC, comm);
  for (int i = 0; i < COUNT; ++i) {
    CHECK(pairs[i].value == 0 && (pairs[i].index + i) % ranks == 0);
  }
  free(pairs);
}
