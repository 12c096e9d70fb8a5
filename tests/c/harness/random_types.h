/* Random derived types, each with its type map worked out independently of the library. */
#pragma once

#include "harness.h"

/* Ranks that start from the same seed draw the same numbers. */
void seed_random(uint64_t seed);
uint64_t random_bits(void);
int random_below(int bound);

/* All numbers count elements. No two elements overlap. */
typedef struct {
  MPI_Datatype type;
  int elements, *places;
  int lower_bound, extent;
} Shape;

/* The extent, and any gap between place 0 and its start. */
int span_of(const Shape *shape);

/* A committed type whose span is at most `room`. */
Shape random_shape(MPI_Datatype element, int room);
/* A committed type with this many elements. */
Shape random_shape_with(MPI_Datatype element, int elements);
void free_shape(Shape *shape);
