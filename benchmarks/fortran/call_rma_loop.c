/* Hands a row of the C benchmark to the loops of rma_loop.F90. */
#include "rma.h"

typedef struct {
  MPI_Aint start, origin_step, target_step;
  int64_t iterations_so_far;
  int call, sync, batch, count, target_count;
  MPI_Fint type, target_type, op, win, other;
} FortranRow;

void fortran_origin(const FortranRow *row, char *data, char *result, int64_t iterations);
void fortran_target(const FortranRow *row, int64_t iterations);

static FortranRow for_fortran(const Transfer *t) {
  return (FortranRow){.start = t->window.starts[TARGET] + t->margin,
                      .origin_step = t->origin.extent * t->origin.element_bytes,
                      .target_step = t->target.extent * t->target.element_bytes,
                      .iterations_so_far = (int64_t)t->iterations,
                      .call = t->call,
                      .sync = t->sync,
                      .batch = t->batch,
                      .count = t->origin.count,
                      .target_count = t->target.count,
                      .type = MPI_Type_c2f(t->origin.type),
                      .target_type = MPI_Type_c2f(t->target.type),
                      .op = MPI_Op_c2f(t->op),
                      .win = MPI_Win_c2f(t->window.win),
                      .other = MPI_Group_c2f(t->other)};
}

void act_as_origin(const Transfer *t, long iterations) {
  const FortranRow converted = for_fortran(t);
  fortran_origin(&converted, t->data, t->result, iterations);
}

void act_as_target(const Transfer *t, long iterations) {
  const FortranRow converted = for_fortran(t);
  fortran_target(&converted, iterations);
}
