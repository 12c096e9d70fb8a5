/* What the tests of page adoption share. Each rank exposes memory and works on the next rank's. */
#pragma once

#include <stddef.h>

#include "window.h"

enum { PAGE = 4096 };

/* A window of longs over this memory, in a lock-all epoch. */
MPI_Win expose(void *base, size_t bytes);
void conceal(MPI_Win *win);

/* Collective. Reads from first to last in the next rank's window, or only there if `bytes` is 0,
 * until every rank's memory is mapped or refused, or for much longer than that should take. Returns
 * whether this rank's memory is. */
bool heat_at(MPI_Win win, MPI_Aint first, MPI_Aint last, size_t bytes);
bool heat(MPI_Win win, size_t bytes);

bool is_mapped(MPI_Win win);
#define CHECK_REASON(win, words) check_reason(__FILE__, __LINE__, win, words)
void check_reason(const char *file, int line, MPI_Win win, const char *words);

/* Whether the kernel lists the page as private memory. */
bool is_ordinary_memory(const void *address);
int count_mappings(void);
/* The sum of the lines with this key in a file of /proc. */
long kib_in(const char *path, const char *key);

/* A system call that passes by the C library, with its way of reporting errors. */
long raw_call(long number, long first, long second, long third, long fourth, long fifth);

/* From the sequence that srand48 began. */
size_t random_below(size_t limit);

long *map_longs(size_t bytes);
long add_to_next(MPI_Win win, MPI_Aint index, long amount);
void synchronise(MPI_Win win);
