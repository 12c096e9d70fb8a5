/* Pins pages as a device does, with a registered buffer of io_uring. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Pinning Pinning;

/* Null if the pages cannot be pinned. */
Pinning *pin(void *memory, size_t bytes);
/* Stores into the pages that were pinned at that place, wherever they are now. */
void store_through(Pinning *pinning, size_t place, long value);
void unpin(Pinning *pinning);
