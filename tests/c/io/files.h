/* A scratch file for a scenario, and ways to look at it without MPI. */
#pragma once

#include "harness.h"

/* The same on all ranks. It lies in $TMPDIR, or else in /tmp. */
const char *scratch_path(void);

/* Collective. A new empty file whose errors are fatal. Hints are "key=value", or null. */
MPI_File open_scratch(const char *hints);
MPI_File open_scratch_as(int mode, const char *hints);
/* Collective. It also deletes the file. */
void close_scratch(MPI_File *file);
void delete_scratch(void);

/* From words such as "cb_nodes=2 cb_buffer_size=64". The caller frees it. */
MPI_Info info_of(const char *hints);
/* A hint in force, or "" if there is none. It lasts until the next call. */
const char *hint_of(MPI_File file, const char *key);

/* Collective. Once all ranks have come, gives the file's size, and as many bytes as there is room
 * for. No rank returns until all have read. */
long read_scratch(void *bytes, long room);

/* The ranks see pieces of so many ints in turn, and then `gap` ints are skipped. */
void interleave(MPI_File file, int piece, int gap);
int count_in(const MPI_Status *status, MPI_Datatype type);
MPI_Offset position_in(MPI_File file);
