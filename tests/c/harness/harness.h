/* Named scenarios, and the checks that they make. tests/c/README.md gives the conventions. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a scenario runs on, and what it tests. */
enum {
  ONCE = 0, /* No window flavour. */
  ALLOCATE = 1 << 0,
  SHARED = 1 << 1,
  HEAP = 1 << 2,
  ALLOC_MEM = 1 << 3,
  STATIC = 1 << 4,
  STACK = 1 << 5,
  DYNAMIC = 1 << 6,
  CREATED = HEAP | ALLOC_MEM | STATIC | STACK,
  FIXED = ALLOCATE | SHARED | CREATED,
  EVERY_FLAVOR = FIXED | DYNAMIC,
  PROMISE = 1 << 8, /* Transom's own promise: the standard lets another MPI fail it. */
  BY_NAME = 1 << 9, /* Runs only if the command line names it. */
};

/* Set before each run. `comm` is a copy of the world, or the ranks of one host for SHARED. */
extern MPI_Comm comm;
extern int rank, ranks, next, previous, flavor;

/* From --seed and --steps, for scenarios that are random. */
extern long option_seed, option_steps;

void register_scenario(const char *name, const char *file, int line, int flags, void (*body)(void));

#define SCENARIO(name, flags)                                      \
  static void name(void);                                          \
  __attribute__((constructor)) static void register_##name(void) { \
    register_scenario(#name, __FILE__, __LINE__, flags, name);     \
  }                                                                \
  static void name(void)

/* A program may define this, to end with status 77 before MPI starts if it gives a reason. */
const char *reason_to_skip(void);

/* Names the scenario, its flavour and the rank, and ends the job. */
__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *format, ...);
void check_equal(const char *file, int line, const char *text, long double actual,
                 long double expected);
void check_error(const char *file, int line, int code, int error_class, const char *cause);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_EQUAL(actual, expected) check_equal(__FILE__, __LINE__, #actual, actual, expected)
/* The call returns an error of this class. */
#define CHECK_ERROR(call, error_class) check_error(__FILE__, __LINE__, call, error_class, "")
/* The same, and the error's string holds this text. */
#define CHECK_CAUSE(call, error_class, cause) \
  check_error(__FILE__, __LINE__, call, error_class, cause)

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

/* Seconds on a steady clock, without calling MPI. */
double seconds_now(void);
