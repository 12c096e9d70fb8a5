/* The collectives that move data, against the model. */
#include "model.h"

/* A block for each peer. Varying ones lie in reverse order, with an element between them. */
typedef struct {
  int counts[MOST_RANKS], displacements[MOST_RANKS], byte_displacements[MOST_RANKS];
  MPI_Datatype types[MOST_RANKS];
  int total;
  uint64_t *data;
} Blocks;

typedef enum { EQUAL, BY_PEER, BY_PAIR } Sizing;

static int count_of(const Case *c, Sizing sizing, int id) {
  return sizing == EQUAL ? c->count : varying_count(c, id, sizing == BY_PAIR ? c->id : 0);
}

static Blocks new_blocks(const Case *c, Sizing sizing) {
  Blocks b = {.total = 0};
  for (int i = 0; i < c->peers; ++i) {
    const int peer = sizing == EQUAL ? i : c->peers - 1 - i;
    b.counts[peer] = count_of(c, sizing, c->peer_ids[peer]);
    b.displacements[peer] = b.total;
    b.byte_displacements[peer] = b.total * c->stride * 8;
    b.types[peer] = c->type;
    b.total += b.counts[peer] + (sizing != EQUAL);
  }
  b.data = new_array(c, b.total);
  return b;
}

/* Checks each block and what follows it, and frees them. */
static void expect_blocks(const Case *c, Blocks *b, Sizing sizing, int to) {
  for (int peer = 0; peer < c->peers; ++peer) {
    expect(c, b->data, b->displacements[peer], b->counts[peer], c->peer_ids[peer], to);
    if (sizing != EQUAL)
      expect_word(c, b->data, b->displacements[peer] + b->counts[peer], UNTOUCHED);
  }
  expect_word(c, b->data, b->total, UNTOUCHED);
  free(b->data);
}

static void fill_blocks(const Case *c, Blocks *b) {
  for (int peer = 0; peer < c->peers; ++peer) {
    fill(c, b->data, b->displacements[peer], b->counts[peer], c->id, c->peer_ids[peer]);
  }
}

static void check_broadcast(const Case *c) {
  /* Ranks may describe the same words with different types. */
  Case own = *c;
  if (c->rank % 2 == 1) own.stride = 1, own.type = MPI_UINT64_T;
  uint64_t *data = new_array(&own, c->count);
  if (c->is_root) fill(&own, data, 0, c->count, 0, 0);
  RUN(c, Bcast, Ibcast, data, c->count, own.type, c->root);
  if (c->is_root || c->is_member) expect(&own, data, 0, c->count, 0, 0);
  expect_word(&own, data, c->count, UNTOUCHED);
  free(data);
}

static void gather(const Case *c, Sizing sizing, bool to_all) {
  const int count = count_of(c, sizing, c->id);
  const bool gathers = to_all || c->is_root;
  uint64_t *mine = new_array(c, count);
  Blocks all = new_blocks(c, sizing);
  const void *from = gathers && c->in_place ? MPI_IN_PLACE : mine;
  if (from == mine) fill(c, mine, 0, count, c->id, 0);
  if (from != mine) fill(c, all.data, all.displacements[c->rank], count, c->id, 0);
  void *to = gathers ? all.data : NULL;

  if (to_all && sizing == EQUAL) {
    RUN(c, Allgather, Iallgather, from, count, c->type, to, count, c->type);
  } else if (to_all) {
    RUN(c, Allgatherv, Iallgatherv, from, count, c->type, to, all.counts, all.displacements,
        c->type);
  } else if (sizing == EQUAL) {
    RUN(c, Gather, Igather, from, count, c->type, to, count, c->type, c->root);
  } else {
    RUN(c, Gatherv, Igatherv, from, count, c->type, to, all.counts, all.displacements, c->type,
        c->root);
  }
  if (gathers) expect_blocks(c, &all, sizing, 0);
  if (!gathers) free(all.data);
  free(mine);
}

static void scatter(const Case *c, Sizing sizing) {
  const int count = count_of(c, sizing, c->id);
  uint64_t *mine = new_array(c, count);
  Blocks all = new_blocks(c, sizing);
  fill_blocks(c, &all);
  const void *from = c->is_root ? all.data : NULL;
  void *to = c->is_root && c->in_place ? MPI_IN_PLACE : mine;
  if (sizing == EQUAL) {
    RUN(c, Scatter, Iscatter, from, count, c->type, to, count, c->type, c->root);
  } else {
    RUN(c, Scatterv, Iscatterv, from, all.counts, all.displacements, c->type, to, count, c->type,
        c->root);
  }
  if (c->is_member && to == mine) expect(c, mine, 0, count, c->peer_ids[c->root], c->id);
  expect_word(c, mine, count, UNTOUCHED);
  free(all.data);
  free(mine);
}

static void alltoall(const Case *c, Sizing sizing, bool has_types) {
  Blocks out = new_blocks(c, sizing), in = new_blocks(c, sizing);
  fill_blocks(c, c->in_place ? &in : &out);
  const void *from = c->in_place ? MPI_IN_PLACE : out.data;
  if (sizing == EQUAL) {
    RUN(c, Alltoall, Ialltoall, from, c->count, c->type, in.data, c->count, c->type);
  } else if (has_types) {
    RUN(c, Alltoallw, Ialltoallw, from, out.counts, out.byte_displacements, out.types, in.data,
        in.counts, in.byte_displacements, in.types);
  } else {
    RUN(c, Alltoallv, Ialltoallv, from, out.counts, out.displacements, c->type, in.data, in.counts,
        in.displacements, c->type);
  }
  expect_blocks(c, &in, sizing, c->id);
  free(out.data);
}

static void check_gathers(const Case *c) {
  gather(c, EQUAL, false);
  gather(c, BY_PEER, false);
}

static void check_allgathers(const Case *c) {
  gather(c, EQUAL, true);
  gather(c, BY_PEER, true);
}

static void check_scatters(const Case *c) {
  scatter(c, EQUAL);
  scatter(c, BY_PEER);
}

static void check_alltoalls(const Case *c) {
  alltoall(c, EQUAL, false);
  alltoall(c, BY_PAIR, c->salt % 2 == 0);
}

SCENARIO(random_broadcasts, ONCE) { for_each_case(check_broadcast); }
SCENARIO(random_gathers, ONCE) { for_each_case(check_gathers); }
SCENARIO(random_allgathers, ONCE) { for_each_case(check_allgathers); }
SCENARIO(random_scatters, ONCE) { for_each_case(check_scatters); }
SCENARIO(random_alltoalls, ONCE) { for_each_case(check_alltoalls); }
