#include "model.h"

static uint64_t mix(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

static int draw(uint64_t *state, int limit) { return (int)((mix(mix(++*state)) >> 8) % limit); }

uint64_t word(const Case *c, int from, int to, int index) {
  return mix(c->salt + ((uint64_t)from << 48) + ((uint64_t)to << 32) + index) | 1;
}

/* A word holds the map x -> low * x + high. Composing maps is associative, and does not commute. */
static uint64_t compose(uint64_t first, uint64_t second) {
  const uint32_t factor = (uint32_t)first * (uint32_t)second;
  const uint32_t term = (uint32_t)second * (uint32_t)(first >> 32) + (uint32_t)(second >> 32);
  return (uint64_t)term << 32 | factor;
}

static void apply(const uint64_t *in, uint64_t *inout, int count, MPI_Datatype type, bool is_sum) {
  MPI_Aint lower_bound, extent;
  MPI_Type_get_extent(type, &lower_bound, &extent);
  for (MPI_Aint i = 0; i < count * extent / 8; i += extent / 8) {
    inout[i] = is_sum ? in[i] + inout[i] : compose(in[i], inout[i]);
  }
}

static void user_sum(void *in, void *inout, int *count, MPI_Datatype *type) {
  apply(in, inout, *count, *type, true);
}

static void user_compose(void *in, void *inout, int *count, MPI_Datatype *type) {
  apply(in, inout, *count, *type, false);
}

uint64_t reduced(const Case *c, int ranks, int index) {
  uint64_t result = word(c, c->peer_ids[0], 0, index);
  for (int peer = 1; peer < ranks; ++peer) {
    const uint64_t next_word = word(c, c->peer_ids[peer], 0, index);
    result = c->is_sum ? result + next_word : compose(result, next_word);
  }
  return result;
}

int varying_count(const Case *c, int from, int to) {
  /* The same in both directions, as exchanging in place requires. */
  uint64_t state = c->salt + (uint64_t)(from + 1) * (to + 1) * 977 + from + to;
  return draw(&state, 4) == 0 ? 0 : draw(&state, c->count + 1);
}

uint64_t *new_array(const Case *c, int count) {
  const size_t words = (size_t)(count + 1) * c->stride;
  uint64_t *array = malloc(words * sizeof *array);
  for (size_t i = 0; i < words; ++i) array[i] = UNTOUCHED;
  return array;
}

void fill(const Case *c, uint64_t *array, int first, int count, int from, int to) {
  for (int i = 0; i < count; ++i) array[(size_t)(first + i) * c->stride] = word(c, from, to, i);
}

void expect_word(const Case *c, const uint64_t *array, int index, uint64_t expected) {
  const uint64_t *element = &array[(size_t)index * c->stride];
  if (element[0] == expected && (c->stride == 1 || element[1] == UNTOUCHED)) return;
  FAIL(
      "element %d is wrong at rank %d of %d: inter %d, root %d, form %d, in place %d, count %d, "
      "stride %d, sum %d",
      index, c->rank, c->size, c->is_inter, c->root, c->form, c->in_place, c->count, c->stride,
      c->is_sum);
}

void expect(const Case *c, const uint64_t *array, int first, int count, int from, int to) {
  for (int i = 0; i < count; ++i) expect_word(c, array, first + i, word(c, from, to, i));
}

void finish(const Case *c, MPI_Request *request) {
  /* A second start shows that the request can be reused, unless the first changed its input. */
  for (int run = 0; c->form == PERSISTENT && run < (c->in_place ? 1 : 2); ++run) {
    MPI_Start(request);
    MPI_Wait(request, MPI_STATUS_IGNORE);
  }
  if (c->form == PERSISTENT) MPI_Request_free(request);
  MPI_Wait(request, MPI_STATUS_IGNORE);
}

/* The first `size` of the shuffled ranks, cut in two at `cut` for an intercommunicator. */
static void draw_communicator(Case *c, uint64_t *state) {
  int order[MOST_RANKS], position = 0;
  for (int i = 0; i < ranks; ++i) order[i] = i;
  for (int i = draw(state, 2) * (ranks - 1); i > 0; --i) {
    const int j = draw(state, i + 1), moved = order[i];
    order[i] = order[j];
    order[j] = moved;
  }
  while (order[position] != rank) ++position;
  const int size = draw(state, 2) == 0 ? ranks : 1 + draw(state, ranks);
  const int cut = size > 1 && draw(state, 4) == 0 ? 1 + draw(state, size - 1) : 0;
  const int root = draw(state, size);
  const bool is_low = position < cut;

  c->is_inter = cut > 0;
  MPI_Comm_split(comm, position < size ? is_low : MPI_UNDEFINED, position, &c->comm);
  if (c->comm == MPI_COMM_NULL) return;
  MPI_Comm_rank(c->comm, &c->rank);
  MPI_Comm_size(c->comm, &c->size);
  const int first_peer = is_low ? cut : 0;
  c->peers = c->is_inter ? size - c->size : size;
  memcpy(c->peer_ids, order + first_peer, c->peers * sizeof *order);
  c->is_root = position == root;
  c->is_member = !c->is_inter || is_low != (root < cut);
  c->root = c->is_member ? root - first_peer : c->is_root ? MPI_ROOT : MPI_PROC_NULL;
  if (c->is_inter) {
    MPI_Comm side = c->comm;
    MPI_Intercomm_create(side, 0, comm, c->peer_ids[0], 0, &c->comm);
    MPI_Comm_free(&side);
  }
  MPI_Comm_set_errhandler(c->comm, MPI_ERRORS_ARE_FATAL);
}

void for_each_case(void (*check)(const Case *)) {
  /* On both sides of each size at which an algorithm or a protocol gives way to another. */
  static const int count_limits[] = {1, 3, 12, 12, 150, 300, 1500, 2500, 12000, 70000};
  static uint64_t calls;
  uint64_t state = (uint64_t)option_seed << 32 | ++calls << 20;
  CHECK(ranks <= MOST_RANKS);
  MPI_Datatype spaced;
  MPI_Op sum, composition;
  MPI_Type_create_resized(MPI_UINT64_T, 0, 16, &spaced);
  MPI_Type_commit(&spaced);
  MPI_Op_create(user_sum, 1, &sum);
  MPI_Op_create(user_compose, 0, &composition);

  for (long step = 0; step < option_steps; ++step) {
    Case c = {.id = rank, .salt = mix(++state)};
    draw_communicator(&c, &state);
    const int limit = count_limits[step % LENGTH(count_limits)];
    const int operation = draw(&state, 4);
    c.count = limit - draw(&state, limit / 4 + 2);
    c.form = draw(&state, 3);
    c.in_place = draw(&state, 3) == 0 && !c.is_inter;
    c.stride = operation >= 2 ? 1 + draw(&state, 2) : 1;
    c.type = c.stride == 1 ? MPI_UINT64_T : spaced;
    c.op = operation < 2 ? MPI_SUM : operation == 2 ? sum : composition;
    c.is_sum = c.op != composition;
    if (c.comm == MPI_COMM_NULL) continue;
    check(&c);
    MPI_Comm_free(&c.comm);
  }
  MPI_Op_free(&sum);
  MPI_Op_free(&composition);
  MPI_Type_free(&spaced);
}
