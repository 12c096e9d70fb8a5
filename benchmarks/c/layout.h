/* The elements of one transfer, from the row's type, count or bytes, layout, block and stride. */
#pragma once

#include "benchmark.h"

enum { DOUBLE, FLOAT, INT64, INT, SHORT, CHAR };

typedef struct {
  int element, element_bytes;
  int elements;
  int *places;     /* Of each element, in elements. Null if they are contiguous. */
  MPI_Aint extent; /* In elements. */
  MPI_Datatype type;
  int count; /* Of `type`. */
} Layout;

Layout contiguous_layout(void);
Layout target_layout(void);
void free_layout(Layout *layout);

/* The position, in elements, of element number `index` of a run of such transfers. */
MPI_Aint place_of(const Layout *layout, MPI_Aint index);
/* Whole numbers as elements. A narrow integer wraps. */
void store(const Layout *layout, void *buffer, MPI_Aint place, uint64_t value);
bool holds(const Layout *layout, const void *buffer, MPI_Aint place, uint64_t value);
