/* Random views, buffers, hints and calls, against an array of bytes. Every rank draws every rank's
 * access. A step writes bytes that depend only on their offset, so ranks may overlap. */
#include "files.h"
#include "random_types.h"

enum { FILE_BYTES = 1 << 18, ROOM = 400, MOST_ELEMENTS = 1500, UNTOUCHED = 0xee };
enum { AT, POINTER, IMMEDIATE, AT_ALL, ALL, IMMEDIATE_ALL, SPLIT, FORMS };

static unsigned char model[FILE_BYTES], actual[FILE_BYTES];
static long model_size;

typedef struct {
  MPI_Datatype element;
  int element_bytes, form;
  bool writes, is_external;
  uint64_t salt;
} Step;

/* One rank's access. All numbers count elements, but for the displacement. */
typedef struct {
  Shape view, memory;
  MPI_Offset displacement;
  int position, count, copies;
} Plan;

static bool ascends(const Shape *shape) {
  for (int i = 0; i < shape->elements; i++) {
    if (shape->places[i] <= (i > 0 ? shape->places[i - 1] : -1)) return false;
  }
  return true;
}

static Shape ascending_shape(MPI_Datatype element) {
  while (true) {
    Shape shape = random_shape(element, ROOM);
    if (ascends(&shape)) return shape;
    free_shape(&shape);
  }
}

/* The elements that belong to one owner, as a list of blocks. */
static Shape share_of(MPI_Datatype element, int element_bytes, const int *owners, int extent,
                      int owner) {
  Shape shape = {.places = malloc(extent * sizeof(int)), .extent = extent};
  int lengths[ROOM], starts[ROOM], blocks = 0;
  for (int i = 0; i < extent; i++) {
    if (owners[i] != owner) continue;
    if (i == 0 || owners[i - 1] != owner) starts[blocks] = i, lengths[blocks++] = 0;
    lengths[blocks - 1]++;
    shape.places[shape.elements++] = i;
  }
  MPI_Datatype list;
  MPI_Type_indexed(blocks, lengths, starts, element, &list);
  MPI_Type_create_resized(list, 0, (MPI_Aint)extent * element_bytes, &shape.type);
  MPI_Type_commit(&shape.type);
  MPI_Type_free(&list);
  return shape;
}

/* The ranks cover a stretch exactly, unless some elements are left to nobody. */
static void draw_partition(const Step *step, Plan *plans) {
  int owners[ROOM];
  const int extent = 1 + random_below(ROOM), longest = 1 + random_below(20);
  const int choices = ranks + (random_below(3) == 0), tiles = 1 + random_below(3);
  for (int i = 0, left = 0; i < extent; i++, left--) {
    owners[i] = left > 0 ? owners[i - 1] : random_below(choices);
    if (left == 0) left = 1 + random_below(longest);
  }
  const int displacement = random_below(5000), skipped = random_below(3);
  for (int r = 0; r < ranks; r++) {
    const Shape view = share_of(step->element, step->element_bytes, owners, extent, r);
    plans[r] = (Plan){.view = view,
                      .displacement = displacement,
                      .position = skipped * view.elements,
                      .count = tiles * view.elements};
  }
}

static void draw_apart(const Step *step, Plan *plans) {
  const int spread = random_below(2) ? 64 : 30000;
  for (int r = 0; r < ranks; r++) {
    Plan *plan = &plans[r];
    plan->view = ascending_shape(step->element);
    const int room = 8000 / plan->view.extent * plan->view.elements;
    const int most = room < MOST_ELEMENTS ? room : MOST_ELEMENTS;
    plan->displacement = random_below(spread);
    plan->position = random_below(most);
    plan->count = random_below(8) ? random_below(most) : 0;
  }
}

static long offset_of(const Step *step, const Plan *plan, int element) {
  const Shape *view = &plan->view;
  const long index = plan->position + element;
  return plan->displacement +
         (index / view->elements * view->extent + view->places[index % view->elements]) *
             step->element_bytes;
}

/* The byte of memory that goes with a byte of an element in the file. */
static long address_of(const Step *step, const Plan *plan, int element, int byte) {
  const Shape *memory = &plan->memory;
  const long place =
      element / memory->elements * memory->extent + memory->places[element % memory->elements];
  return place * step->element_bytes + (step->is_external ? step->element_bytes - 1 - byte : byte);
}

static unsigned char byte_at(const Step *step, long offset) {
  return (unsigned char)((offset + step->salt) * 0x9e3779b97f4a7c15U >> 56);
}

static void call(MPI_File file, const Step *step, const Plan *plan, void *buffer,
                 MPI_Status *status) {
  MPI_Request request = MPI_REQUEST_NULL;
  const bool w = step->writes;
  const MPI_Offset at = plan->position;
  MPI_File_seek(file, at, MPI_SEEK_SET);
#define DATA buffer, plan->copies, plan->memory.type
  switch (step->form) {
    case AT:
      w ? MPI_File_write_at(file, at, DATA, status) : MPI_File_read_at(file, at, DATA, status);
      break;
    case POINTER:
      w ? MPI_File_write_c(file, DATA, status) : MPI_File_read_c(file, DATA, status);
      break;
    case IMMEDIATE:
      w ? MPI_File_iwrite(file, DATA, &request) : MPI_File_iread(file, DATA, &request);
      break;
    case AT_ALL:
      w ? MPI_File_write_at_all(file, at, DATA, status)
        : MPI_File_read_at_all(file, at, DATA, status);
      break;
    case ALL:
      w ? MPI_File_write_all(file, DATA, status) : MPI_File_read_all(file, DATA, status);
      break;
    case IMMEDIATE_ALL:
      w ? MPI_File_iwrite_at_all(file, at, DATA, &request)
        : MPI_File_iread_at_all(file, at, DATA, &request);
      break;
    default:
      w ? MPI_File_write_all_begin(file, DATA) : MPI_File_read_all_begin(file, DATA);
      w ? MPI_File_write_all_end(file, buffer, status)
        : MPI_File_read_all_end(file, buffer, status);
  }
#undef DATA
  if (request != MPI_REQUEST_NULL) MPI_Wait(&request, status);
}

static void perform(MPI_File file, const Step *step, const Plan *plan) {
  const Shape *memory = &plan->memory;
  const long before =
      (long)(memory->lower_bound < 0 ? -memory->lower_bound : 0) * step->element_bytes;
  const long bytes = before + (long)span_of(memory) * (plan->copies + 1) * step->element_bytes;
  unsigned char *given = malloc(bytes), *expected = malloc(bytes);
  memset(given, UNTOUCHED, bytes);
  memset(expected, UNTOUCHED, bytes);
  long moved = 0;
  for (int element = 0; element < plan->count; element++) {
    const long offset = offset_of(step, plan, element);
    /* A conversion takes only whole elements. */
    if (!step->writes && step->is_external && offset + step->element_bytes > model_size) break;
    for (int byte = 0; byte < step->element_bytes; byte++) {
      if (!step->writes && offset + byte >= model_size) break;
      expected[before + address_of(step, plan, element, byte)] =
          step->writes ? byte_at(step, offset + byte) : model[offset + byte];
      moved++;
    }
  }
  if (step->writes) memcpy(given, expected, bytes);
  MPI_Status status;
  call(file, step, plan, given + before, &status);
  CHECK_EQUAL(count_in(&status, MPI_BYTE), moved);
  CHECK(memcmp(given, expected, bytes) == 0);
  free(given);
  free(expected);
}

static MPI_Info draw_hints(void) {
  static const char *const choices[] = {"automatic", "enable", "enable", "disable"};
  const char *choice = choices[random_below(LENGTH(choices))];
  const int buffer = 100 + random_below(random_below(2) ? 900 : 20000);
  const int aggregators = 1 + random_below(ranks), unit = 1 + random_below(600);
  const int sieve = 1 + random_below(5000);
  char hints[256];
  snprintf(hints, sizeof hints,
           "romio_cb_read=%s romio_cb_write=%s cb_buffer_size=%d cb_nodes=%d striping_unit=%d "
           "ind_rd_buffer_size=%d ind_wr_buffer_size=%d",
           choice, choice, buffer, aggregators, unit, sieve, sieve);
  return info_of(random_below(3) ? NULL : hints);
}

static void take_step(MPI_File file) {
  static const MPI_Datatype elements[] = {MPI_UINT8_T, MPI_SHORT, MPI_INT, MPI_INT64_T};
  const int kind = random_below(LENGTH(elements));
  Step step = {elements[kind], 1 << kind, random_below(FORMS), false, false, 0};
  step.writes = random_below(2);
  step.is_external = random_below(4) == 0;
  step.salt = random_bits();
  Plan *plans = malloc(ranks * sizeof(Plan));
  (random_below(2) ? draw_partition : draw_apart)(&step, plans);
  for (int r = 0; r < ranks; r++) {
    const int count = plans[r].count;
    plans[r].copies = count == 0 ? 0 : count % 2 ? 1 : 2;
    plans[r].memory = random_shape_with(step.element, count ? count / plans[r].copies : 1);
  }

  MPI_Info hints = draw_hints();
  MPI_File_set_view(file, plans[rank].displacement, step.element, plans[rank].view.type,
                    step.is_external ? "external32" : "native", hints);
  MPI_Info_free(&hints);
  perform(file, &step, &plans[rank]);

  for (int r = 0; r < ranks; r++) {
    for (int element = 0; step.writes && element < plans[r].count; element++) {
      const long first = offset_of(&step, &plans[r], element), end = first + step.element_bytes;
      CHECK(end <= FILE_BYTES);
      for (long offset = first; offset < end; offset++) model[offset] = byte_at(&step, offset);
      if (end > model_size) model_size = end;
    }
    free_shape(&plans[r].view);
    free_shape(&plans[r].memory);
  }
  free(plans);
}

static void run_model(const char *prefix) {
  char name[1100];
  snprintf(name, sizeof name, "%s%s", prefix, scratch_path());
  MPI_File file;
  CHECK_EQUAL(MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                            MPI_INFO_NULL, &file),
              MPI_SUCCESS);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  seed_random(option_seed + strlen(prefix));
  memset(model, 0, sizeof model);
  model_size = 0;
  for (long step = 0; step < 4 * option_steps; step++) {
    if (random_below(10) == 0) {
      model_size = random_below(20000);
      memset(model + model_size, 0, FILE_BYTES - model_size);
      MPI_File_set_size(file, model_size);
    }
    if (random_below(15) == 0) MPI_File_set_atomicity(file, random_below(4) == 0);
    take_step(file);
    CHECK_EQUAL(read_scratch(actual, FILE_BYTES), model_size);
    if (memcmp(actual, model, model_size) != 0) FAIL("the file is wrong after step %ld", step);
  }
  MPI_File_close(&file);
}

SCENARIO(random_accesses, ONCE | PROMISE) { run_model(""); }

/* The prefixes choose the code for those file systems, whatever the file lies on. */
SCENARIO(random_accesses_with_nfs_locks, ONCE | PROMISE) { run_model("nfs:"); }

SCENARIO(random_accesses_without_mappings, ONCE | PROMISE) { run_model("lustre:"); }
