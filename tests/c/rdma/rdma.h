/* These scenarios need two hosts with as many ranks on each, and an RDMA adapter or
 * TRANSOM_RDMA=always. */
#pragma once

#include "counters.h"
#include "window.h"

/* This rank's partner on the other host. */
int far_rank(void);

long count_transfers(void);

/* The largest power of two, up to 4 MiB, of which `ulimit -l` lets a rank register several. */
long roomy_bytes(void);

/* New pages, at `address` unless that is null. */
long *map_pages(void *address, long bytes);
void fill(long *memory, long bytes, long value);
void check_filled(const long *memory, long bytes, long value);
