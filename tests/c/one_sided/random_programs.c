/* Random programs against a sequential model. Every rank draws the whole program and applies it to
 * its model of all the windows, and then issues its own part. A step is one epoch. In it, each slot
 * of each window gets operations that the standard defines a single result for. */
#include "random_types.h"
#include "run_threads.h"
#include "window.h"

enum { SLOTS = 4, SLOT_BYTES = 24000, WINDOW_BYTES = SLOTS * SLOT_BYTES, LONGEST_CHAIN = 4 };
enum { FENCE, POST_START, LOCKS, LOCK_ALL, LOCK_ALL_THREADS, EPOCH_KINDS };
enum { PUT, GET, ACCUMULATE, GET_ACCUMULATE, CALL_KINDS };
enum { SUM, PROD, MAX, MIN, BAND, BOR, BXOR, REPLACE, NO_OP, OP_KINDS };

typedef struct {
  int call, op, origin, target, slot, element_bytes;
  bool as_request, then_flush;
  MPI_Aint offset; /* In the target's window. */
  Shape remote, local;
  char *data, *result, *expected; /* Each covers the extent of `local`. */
} Operation;

typedef struct {
  Window window;
  char (*model)[WINDOW_BYTES];
  int epoch, count;
  Operation *own;
} Program;

static MPI_Datatype element_type(int bytes) {
  return bytes == 1   ? MPI_UINT8_T
         : bytes == 2 ? MPI_UINT16_T
         : bytes == 4 ? MPI_UINT32_T
                      : MPI_UINT64_T;
}

static uint64_t combine(int op, uint64_t old, uint64_t given) {
  switch (op) {
    case SUM:
      return old + given;
    case PROD:
      return old * given;
    case MAX:
      return old > given ? old : given;
    case MIN:
      return old < given ? old : given;
    case BAND:
      return old & given;
    case BOR:
      return old | given;
    case BXOR:
      return old ^ given;
    case REPLACE:
      return given;
    default:
      return old;
  }
}

/* Elements are read as the low bytes of a word, which suits little-endian machines. */
static void apply_to_model(Program *program, const Operation *o) {
  const size_t size = o->element_bytes;
  for (int i = 0; i < o->remote.elements; i++) {
    char *cell = program->model[o->target] + o->offset + o->remote.places[i] * (MPI_Aint)size;
    const size_t local = (o->local.places[i] - o->local.lower_bound) * size;
    const uint64_t given = random_bits() >> (64 - 8 * size);
    uint64_t value = 0;
    memcpy(&value, cell, size);
    memcpy(o->data + local, &given, size);
    if (o->call == GET || o->call == GET_ACCUMULATE) memcpy(o->expected + local, &value, size);
    value = combine(o->op, value, given);
    memcpy(cell, &value, size);
  }
}

static void free_operation(Operation *o) {
  free_shape(&o->remote);
  free_shape(&o->local);
  free(o->data);
  free(o->result);
  free(o->expected);
}

static void add_operation(Program *program, Operation o) {
  const int room = SLOT_BYTES / o.element_bytes;
  o.op = o.call == PUT ? REPLACE : o.call == GET ? NO_OP : o.op;
  o.as_request = program->epoch >= LOCKS && random_below(4) == 0;
  o.remote = random_shape(element_type(o.element_bytes), room);
  o.local = random_shape_with(element_type(o.element_bytes), o.remote.elements);
  /* Most start near the slot's start, so that they overlap. */
  const int slack = room - span_of(&o.remote);
  const int start = random_below(1 + (random_below(4) && slack > 4 ? 4 : slack));
  const int below = o.remote.lower_bound < 0 ? -o.remote.lower_bound : 0;
  o.offset = o.slot * SLOT_BYTES + (start + below) * o.element_bytes;
  o.data = calloc(o.local.extent, o.element_bytes);
  o.result = calloc(o.local.extent, o.element_bytes);
  o.expected = calloc(o.local.extent, o.element_bytes);
  apply_to_model(program, &o);
  if (o.origin == rank) {
    program->own[program->count++] = o;
  } else {
    free_operation(&o);
  }
}

static void plan_slot(Program *program, int target, int slot) {
  enum { MANY_ORIGINS, ORDERED_ACCUMULATES, ANY_CALLS };
  Operation o = {.target = target, .slot = slot, .call = ACCUMULATE};
  o.element_bytes = 1 << random_below(4);
  o.origin = random_below(ranks);
  o.op = random_below(REPLACE); /* These commute. */
  const int plan = random_below(3);
  o.then_flush = plan == ANY_CALLS && program->epoch >= LOCKS;
  const int length = plan == ANY_CALLS && !o.then_flush ? 1 : random_below(LONGEST_CHAIN + 1);
  for (int i = 0; i < length; i++) {
    if (plan == MANY_ORIGINS) {
      o.origin = random_below(ranks);
    } else {
      o.call = plan == ANY_CALLS ? random_below(CALL_KINDS) : ACCUMULATE + random_below(2);
      o.op = random_below(o.call == ACCUMULATE ? NO_OP : OP_KINDS);
    }
    add_operation(program, o);
  }
}

static bool is_plain(const Shape *shape) {
  for (int i = 0; i < shape->elements; i++) {
    if (shape->places[i] != i) return false;
  }
  return shape->elements % 4 != 0;
}

static void issue(const Window *w, const Operation *o) {
  const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MAX,     MPI_MIN,  MPI_BAND,
                        MPI_BOR, MPI_BXOR, MPI_REPLACE, MPI_NO_OP};
  const MPI_Aint place = at(w, o->target, o->offset);
  const MPI_Aint shift = (MPI_Aint)o->local.lower_bound * o->element_bytes;
  char *data = o->data - shift, *result = o->result - shift;
  MPI_Op op = ops[o->op];
  /* Some go as a count of the predefined type, which takes other paths. */
  const bool plain_local = is_plain(&o->local), plain_remote = is_plain(&o->remote);
  MPI_Datatype local = plain_local ? element_type(o->element_bytes) : o->local.type;
  MPI_Datatype remote = plain_remote ? element_type(o->element_bytes) : o->remote.type;
  const int n = plain_local ? o->local.elements : 1, m = plain_remote ? o->remote.elements : 1;
  const int to = o->target;
  MPI_Request request = MPI_REQUEST_NULL;
  if (o->as_request) {
    if (o->call == PUT) MPI_Rput(data, n, local, to, place, m, remote, w->win, &request);
    if (o->call == GET) MPI_Rget(result, n, local, to, place, m, remote, w->win, &request);
    if (o->call == ACCUMULATE)
      MPI_Raccumulate(data, n, local, to, place, m, remote, op, w->win, &request);
    if (o->call == GET_ACCUMULATE)
      MPI_Rget_accumulate(data, n, local, result, n, local, to, place, m, remote, op, w->win,
                          &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(memcmp(o->result, o->expected, (size_t)o->local.extent * o->element_bytes) == 0);
  } else if (o->call == PUT) {
    MPI_Put(data, n, local, to, place, m, remote, w->win);
  } else if (o->call == GET) {
    MPI_Get(result, n, local, to, place, m, remote, w->win);
  } else if (o->call == ACCUMULATE) {
    MPI_Accumulate(data, n, local, to, place, m, remote, op, w->win);
  } else if (plain_local && plain_remote && n == 1) {
    MPI_Fetch_and_op(data, result, local, to, place, op, w->win);
  } else {
    MPI_Get_accumulate(data, n, local, result, n, local, to, place, m, remote, op, w->win);
  }
  if (o->then_flush) MPI_Win_flush(to, w->win);
}

static void issue_slot(int slot, void *state) {
  const Program *program = state;
  for (int i = 0; i < program->count; i++) {
    if (program->own[i].slot == slot) issue(&program->window, &program->own[i]);
  }
}

/* A rank's operations are sorted by target. */
static void issue_under_locks(const Program *program) {
  for (int i = 0; i < program->count;) {
    const int target = program->own[i].target;
    MPI_Win_lock(i % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, program->window.win);
    while (i < program->count && program->own[i].target == target)
      issue(&program->window, &program->own[i++]);
    MPI_Win_unlock(target, program->window.win);
  }
}

static void run_epoch(Program *program, MPI_Group everyone) {
  MPI_Win win = program->window.win;
  if (program->epoch == FENCE) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    for (int slot = 0; slot < SLOTS; slot++) issue_slot(slot, program);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  } else if (program->epoch == POST_START) {
    MPI_Win_post(everyone, 0, win);
    MPI_Win_start(everyone, 0, win);
    for (int slot = 0; slot < SLOTS; slot++) issue_slot(slot, program);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
  } else if (program->epoch == LOCKS) {
    MPI_Barrier(comm);
    issue_under_locks(program);
    MPI_Barrier(comm);
  } else {
    MPI_Barrier(comm);
    MPI_Win_lock_all(0, win);
    if (program->epoch == LOCK_ALL_THREADS) run_threads(SLOTS, issue_slot, program);
    for (int slot = 0; slot < SLOTS && program->epoch == LOCK_ALL; slot++)
      issue_slot(slot, program);
    MPI_Win_unlock_all(win);
    MPI_Barrier(comm);
  }
}

static void compare_with_model(Program *program, long step) {
  for (int i = 0; i < program->count; i++) {
    Operation *o = &program->own[i];
    if (memcmp(o->result, o->expected, (size_t)o->local.extent * o->element_bytes) != 0) {
      FAIL("seed %ld, step %ld: call %d fetched wrong data from rank %d", option_seed, step,
           o->call, o->target);
    }
    free_operation(o);
  }
  if (memcmp(program->window.base, program->model[rank], WINDOW_BYTES) != 0) {
    FAIL("seed %ld, step %ld: the window is wrong after epoch kind %d", option_seed, step,
         program->epoch);
  }
}

SCENARIO(random_programs, EVERY_FLAVOR) {
  Program program = {.window = open_window(WINDOW_BYTES, 1),
                     .model = calloc(ranks, WINDOW_BYTES),
                     .own = calloc(ranks, sizeof(Operation) * SLOTS * LONGEST_CHAIN)};
  MPI_Group everyone;
  MPI_Comm_group(comm, &everyone);
  seed_random(option_seed * EVERY_FLAVOR + flavor);
  for (long step = 0; step < option_steps; step++) {
    program.epoch = random_below(EPOCH_KINDS);
    program.count = 0;
    for (int target = 0; target < ranks; target++) {
      const int stored = random_below(WINDOW_BYTES); /* By the owner, between epochs. */
      program.model[target][stored] = (char)step;
      if (target == rank) ((char *)program.window.base)[stored] = (char)step;
      for (int slot = 0; slot < SLOTS; slot++) plan_slot(&program, target, slot);
    }
    run_epoch(&program, everyone);
    compare_with_model(&program, step);
  }
  MPI_Group_free(&everyone);
  close_window(&program.window);
  free(program.model);
  free(program.own);
}
