#include "layout.h"

#include <math.h>

enum { CONTIGUOUS, VECTOR, PATCH, SCATTERED };

Layout contiguous_layout(void) {
  const MPI_Datatype types[] = {MPI_DOUBLE, MPI_FLOAT,          MPI_INT64_T,
                                MPI_INT,    MPI_UNSIGNED_SHORT, MPI_UNSIGNED_CHAR};
  Layout layout = {.element = choice_setting("type", "double float int64 int short char")};
  layout.type = types[layout.element];
  MPI_Type_size(layout.type, &layout.element_bytes);
  const long bytes = number_setting("bytes", layout.element_bytes);
  layout.count = layout.elements = (int)number_setting("count", bytes / layout.element_bytes);
  layout.extent = layout.elements;
  return layout;
}

static void place_in_blocks(Layout *layout, int block, int stride) {
  require(layout->elements % block == 0, "the count is a whole number of blocks");
  for (int i = 0; i < layout->elements; i++) layout->places[i] = i / block * stride + i % block;
}

Layout target_layout(void) {
  Layout layout = contiguous_layout();
  const int shape = choice_setting("layout", "contiguous vector patch scattered");
  if (shape == CONTIGUOUS) return layout;
  const int elements = layout.elements;
  MPI_Datatype element = layout.type;
  layout.places = zeroed_memory(elements * sizeof(int));
  if (shape == VECTOR) {
    const int block = (int)number_setting("block", 1), stride = (int)number_setting("stride", 2);
    place_in_blocks(&layout, block, stride);
    MPI_Type_vector(elements / block, block, stride, element, &layout.type);
  } else if (shape == PATCH) {
    const int side = (int)lround(sqrt(elements));
    place_in_blocks(&layout, side, 4 * side);
    MPI_Type_create_subarray(2, (int[]){side, 4 * side}, (int[]){side, side}, (int[]){0, 0},
                             MPI_ORDER_C, element, &layout.type);
  } else {
    for (int i = 1; i < elements; i++) {
      layout.places[i] = layout.places[i - 1] + 2 + (int)(scramble(i) % 13);
    }
    MPI_Type_create_indexed_block(elements, 1, layout.places, element, &layout.type);
  }
  MPI_Type_commit(&layout.type);
  MPI_Aint lower_bound, bytes;
  MPI_Type_get_extent(layout.type, &lower_bound, &bytes);
  layout.extent = bytes / layout.element_bytes;
  layout.count = 1;
  return layout;
}

void free_layout(Layout *layout) {
  if (layout->places) MPI_Type_free(&layout->type);
  free(layout->places);
}

MPI_Aint place_of(const Layout *layout, MPI_Aint index) {
  if (!layout->places) return index;
  return index / layout->elements * layout->extent + layout->places[index % layout->elements];
}

void store(const Layout *layout, void *buffer, MPI_Aint place, uint64_t value) {
  switch (layout->element) {
    case DOUBLE:
      ((double *)buffer)[place] = (double)value;
      break;
    case FLOAT:
      ((float *)buffer)[place] = (float)value;
      break;
    case INT64:
      ((uint64_t *)buffer)[place] = value;
      break;
    case INT:
      ((uint32_t *)buffer)[place] = value;
      break;
    case SHORT:
      ((uint16_t *)buffer)[place] = value;
      break;
    default:
      ((uint8_t *)buffer)[place] = value;
  }
}

bool holds(const Layout *layout, const void *buffer, MPI_Aint place, uint64_t value) {
  switch (layout->element) {
    case DOUBLE:
      return ((const double *)buffer)[place] == (double)value;
    case FLOAT:
      return ((const float *)buffer)[place] == (float)value;
    case INT64:
      return ((const uint64_t *)buffer)[place] == value;
    case INT:
      return ((const uint32_t *)buffer)[place] == (uint32_t)value;
    case SHORT:
      return ((const uint16_t *)buffer)[place] == (uint16_t)value;
    default:
      return ((const uint8_t *)buffer)[place] == (uint8_t)value;
  }
}
