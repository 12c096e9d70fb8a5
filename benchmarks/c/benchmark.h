/* What every row of the benchmark uses. All but hand_over.c is plain standard MPI. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern int rank, ranks;

/* The row being run is a word such as "rma,call=put,bytes=64K": a kind, and then its settings. */
extern const char *row;
long number_setting(const char *key, long otherwise);
/* The position of the value among choices such as "put get". The first is the default. */
int choice_setting(const char *key, const char *choices);

/* Ends the job unless the condition holds. */
void require(bool condition, const char *what);
void *zeroed_memory(size_t bytes);
/* A well-mixed function of its argument, and one to one. */
uint64_t scramble(uint64_t value);

typedef void Body(void *state, long iterations);
/* Collective. Warms up, and gives an iteration's nanoseconds on the slowest rank. If the row has
 * "timed_ranks=N", only the first N run the body, and the others sleep. */
double measure(Body *body, void *state);
/* Where a target waits while others are timed. */
void serve_until_all_are_done(MPI_Comm comm);
/* A body calls these around work that is not to be timed, unless the row has "pauses=count". */
void pause_clock(void);
void resume_clock(void);
double seconds_now(void);
/* How long a row is to warm up, and then to be timed. */
double row_seconds(void);
double median(double *values, int count);

/* It sleeps, and wakes a hundred times a second. */
void start_timer_thread(void);
/* In a build with OpenMP, a parallel region, after which the workers spin as they do by default. */
void compute_step(void);

/* A window whose flavour the row's "window" setting gives. Its unit is a byte. */
typedef struct {
  MPI_Win win;
  int flavor;
  char *base;
  MPI_Aint *starts; /* The displacement of each rank's first byte. */
} Window;

enum { ALLOCATE, SHARED, CREATE, DYNAMIC };
int window_flavor(void);
/* Its memory is zero. */
Window open_window(MPI_Aint bytes);
void close_window(Window *window);
/* Brackets local loads and stores, outside any epoch, and orders them with other ranks' work. */
void begin_local_access(const Window *window);
void end_local_access(const Window *window);

/* The kinds of row. Each checks its data, and returns nanoseconds. */
double time_rma(void);
double time_first_operations(void);
double time_shared_counter(void);
double time_disjoint_sums(void);
double time_errand(void);
double time_threads(void);
double time_busy_target(void);
double time_hand_over(void);
double time_lifetime(void);
double time_message(void);
double time_new_buffer_message(void);
double time_file(void);
double time_spawn(void);
double time_halo(void);
double time_hash_table(void);
double time_matrix_multiply(void);
double time_random_access(void);

/* All that a rank does which time_spawn() has started. */
void answer_parent(MPI_Comm parent);
