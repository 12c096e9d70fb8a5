#include "random_types.h"

enum { MOST_BLOCKS = 40 };

static uint64_t state;

void seed_random(uint64_t seed) { state = seed * 0x2545f4914f6cdd1dU; }

uint64_t random_bits(void) {
  uint64_t bits = state += 0x9e3779b97f4a7c15U;
  for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  return bits ^ bits >> 31;
}

int random_below(int bound) { return (int)(random_bits() % bound); }

int span_of(const Shape *shape) {
  return shape->extent + (shape->lower_bound > 0 ? shape->lower_bound : 0);
}

void free_shape(Shape *shape) {
  MPI_Type_free(&shape->type);
  free(shape->places);
}

/* Adds `copies` of the part, back to back, from the given place on. */
static void append(Shape *whole, const Shape *part, int start, int copies) {
  const int low = start + part->lower_bound, high = low + copies * part->extent;
  const int old_high = whole->elements ? whole->lower_bound + whole->extent : high;
  if (whole->elements == 0 || low < whole->lower_bound) whole->lower_bound = low;
  whole->extent = (high > old_high ? high : old_high) - whole->lower_bound;
  whole->places = realloc(whole->places, (whole->elements + copies * part->elements) * sizeof(int));
  for (int copy = 0; copy < copies; copy++) {
    for (int i = 0; i < part->elements; i++) {
      whole->places[whole->elements++] = start + copy * part->extent + part->places[i];
    }
  }
}

static Shape contiguous(const Shape *part, int copies) {
  Shape whole = {0};
  append(&whole, part, 0, copies);
  MPI_Type_contiguous(copies, part->type, &whole.type);
  return whole;
}

static Shape vector(const Shape *part, int blocks, int length) {
  const int gap = random_below(3), stride = (length + gap) * (random_below(4) ? 1 : -1);
  Shape whole = {0};
  for (int i = 0; i < blocks; i++) append(&whole, part, i * stride * part->extent, length);
  MPI_Type_vector(blocks, length, stride, part->type, &whole.type);
  return whole;
}

/* Blocks of unequal lengths that hold `copies` in all, in shuffled order. */
static Shape indexed(const Shape *part, int copies) {
  int lengths[MOST_BLOCKS], starts[MOST_BLOCKS], blocks = 0;
  for (int left = copies, end = -random_below(3); left > 0; blocks++) {
    const int slot = random_below(blocks + 1);
    lengths[blocks] = slot < blocks ? lengths[slot] : 0;
    starts[blocks] = slot < blocks ? starts[slot] : 0;
    lengths[slot] = blocks == MOST_BLOCKS - 1 ? left : 1 + random_below((left + 3) / 4);
    starts[slot] = end + random_below(3);
    end = starts[slot] + lengths[slot];
    left -= lengths[slot];
  }
  Shape whole = {0};
  for (int i = 0; i < blocks; i++) append(&whole, part, starts[i] * part->extent, lengths[i]);
  MPI_Type_indexed(blocks, lengths, starts, part->type, &whole.type);
  return whole;
}

static Shape subarray(const Shape *part, int rows, int columns) {
  const int width = columns + 1 + random_below(3);
  Shape whole = {0};
  for (int y = 1; y <= rows; y++) append(&whole, part, (y * width + 1) * part->extent, columns);
  whole.lower_bound = 0;
  whole.extent = (rows + 1) * width * part->extent;
  MPI_Type_create_subarray(2, (int[]){rows + 1, width}, (int[]){rows, columns}, (int[]){1, 1},
                           MPI_ORDER_C, part->type, &whole.type);
  return whole;
}

static Shape resized(const Shape *part, MPI_Aint element_bytes) {
  Shape whole = {0};
  append(&whole, part, 0, 1);
  whole.extent += random_below(3);
  MPI_Type_create_resized(part->type, whole.lower_bound * element_bytes,
                          whole.extent * element_bytes, &whole.type);
  return whole;
}

/* Both members have explicit bounds, since the bounds of only one would become the struct's. */
static Shape structure(const Shape *part, MPI_Aint element_bytes) {
  Shape first = resized(part, element_bytes), second = resized(part, element_bytes), whole = {0};
  const int start = 2 * second.extent + random_below(3);
  append(&whole, &first, start, 1);
  append(&whole, &second, 0, 2);
  MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){start * element_bytes, 0},
                         (MPI_Datatype[]){first.type, second.type}, &whole.type);
  free_shape(&first);
  free_shape(&second);
  return whole;
}

static Shape wrap(const Shape *part, MPI_Aint element_bytes, int room) {
  const int most = 1 + room / part->extent / 2;
  const int count = 1 + random_below(random_below(3) && most > 8 ? 8 : most);
  const int length = 1 + random_below(3);
  switch (random_below(6)) {
    case 0:
      return contiguous(part, count);
    case 1:
      return vector(part, count, length);
    case 2:
      return indexed(part, count);
    case 3:
      return part->lower_bound == 0 ? subarray(part, length, count) : vector(part, length, count);
    case 4:
      return resized(part, element_bytes);
    default:
      return structure(part, element_bytes);
  }
}

static int only_place[1];

Shape random_shape(MPI_Datatype element, int room) {
  const Shape one = {element, 1, only_place, 0, 1};
  Shape shape = contiguous(&one, 1);
  int element_bytes;
  MPI_Type_size(element, &element_bytes);
  for (int depth = random_below(5); depth > 0; depth--) {
    Shape wider = wrap(&shape, element_bytes, room);
    const bool fits = span_of(&wider) <= room;
    free_shape(fits ? &shape : &wider);
    if (fits) shape = wider;
  }
  MPI_Type_commit(&shape.type);
  return shape;
}

Shape random_shape_with(MPI_Datatype element, int elements) {
  const Shape one = {element, 1, only_place, 0, 1};
  const int kind = random_below(4), length = elements % 3 ? 1 : 3;
  Shape shape = kind == 0   ? vector(&one, elements / length, length)
                : kind == 1 ? indexed(&one, elements)
                            : contiguous(&one, elements);
  MPI_Type_commit(&shape.type);
  return shape;
}
