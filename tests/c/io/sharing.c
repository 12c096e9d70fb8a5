/* The shared pointer, atomic mode, threads, and calls that overlap. */
#include "files.h"
#include "run_threads.h"

enum { RECORDS = 200, THREADS = 2 };

static void append_records(int thread, void *file) {
  for (int i = 0; i < RECORDS; i++) {
    const int record[2] = {rank * THREADS + thread, i};
    MPI_Request request = MPI_REQUEST_NULL;
    if (i % 2) MPI_File_iwrite_shared(file, record, 2, MPI_INT, &request);
    if (i % 2 == 0) MPI_File_write_shared(file, record, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

SCENARIO(shared_writes_lose_nothing, ONCE) {
  MPI_File file = open_scratch(NULL);
  run_threads(THREADS, append_records, file);
  const long total = (long)ranks * THREADS * RECORDS, bytes = total * 2 * (long)sizeof(int);
  int(*records)[2] = malloc(bytes), *seen = calloc((size_t)ranks * THREADS, sizeof(int));
  CHECK_EQUAL(read_scratch(records, bytes), bytes);
  for (int i = 0; i < total; i++) CHECK_EQUAL(records[i][1], seen[records[i][0]]++);
  free(records);
  free(seen);
  close_scratch(&file);
}

SCENARIO(ordered_calls_go_in_rank_order, ONCE) {
  MPI_File file = open_scratch(NULL);
  const int total = ranks * (ranks - 1) / 2;
  int *mine = malloc(ranks * sizeof(int)), *all = malloc((2 * total + 1) * sizeof(int));
  MPI_Offset shared;
  MPI_Status status;
  /* Each new view starts the shared pointer at zero. */
  for (int view = 0; view < 3; view++) {
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    for (int i = 0; i < rank; i++) mine[i] = view + rank * (rank - 1) / 2 + i;
    MPI_File_write_ordered(file, mine, rank, MPI_INT, &status);
    for (int i = 0; i < rank; i++) mine[i] += total;
    MPI_File_write_ordered_begin(file, mine, rank, MPI_INT);
    MPI_File_write_ordered_end(file, mine, &status);
    CHECK_EQUAL(count_in(&status, MPI_INT), rank);
    CHECK_EQUAL(read_scratch(all, 2L * total * (long)sizeof(int)), 2L * total * sizeof(int));
    for (int i = 0; i < 2 * total; i++) CHECK_EQUAL(all[i], view + i);
  }
  MPI_File_seek_shared(file, -total, MPI_SEEK_END);
  MPI_File_read_ordered(file, all, rank, MPI_INT, &status);
  CHECK(memcmp(all, mine, rank * sizeof(int)) == 0);
  MPI_File_seek_shared(file, -total, MPI_SEEK_CUR);
  MPI_File_get_position_shared(file, &shared);
  CHECK(shared == total && position_in(file) == 0);
  free(mine);
  free(all);
  close_scratch(&file);
}

SCENARIO(a_sequential_view_starts_at_the_shared_pointer, ONCE) {
  MPI_File file = open_scratch_as(MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, NULL);
  if (rank == ranks - 1) MPI_File_write_shared(file, "head", 4, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  int *data = malloc((ranks + 1) * sizeof(int));
  read_scratch(data, (ranks + 1) * (long)sizeof(int));
  CHECK(memcmp(data, "head", 4) == 0 && data[1 + rank] == rank);
  free(data);
  close_scratch(&file);
}

SCENARIO(atomic_accesses_are_never_mixed, ONCE) {
  enum { COUNT = 300, ROUNDS = 40 };
  MPI_File file = open_scratch(NULL);
  MPI_Datatype filetype;
  MPI_Type_vector(COUNT, 1, 3000, MPI_INT, &filetype); /* So sparse that each int takes a call. */
  MPI_Type_commit(&filetype);
  MPI_File_set_view(file, 0, MPI_INT, filetype, "native", MPI_INFO_NULL);
  MPI_Type_free(&filetype);
  MPI_File_set_atomicity(file, 1);
  int data[COUNT], is_atomic;
  MPI_File_get_atomicity(file, &is_atomic);
  CHECK(is_atomic);
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < COUNT; i++) data[i] = round * ranks + rank;
    (round % 4 ? MPI_File_write_at : MPI_File_write_at_all)(file, 0, data, COUNT, MPI_INT,
                                                            MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 0, data, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(data[i], data[0]);
  }
  close_scratch(&file);
}

/* Rank 0 starts all its calls before the others start any, which a call that waited would prevent.
 * Without holes they are large enough to run on a thread. */
static void overlap_calls(int piece) {
  enum { CALLS = 4, COUNT = 1 << 18 };
  MPI_File file = open_scratch(NULL);
  if (piece > 0) interleave(file, piece, 0);
  int *data = malloc(sizeof(int) * CALLS * COUNT);
  const MPI_Offset start = piece > 0 ? 0 : (MPI_Offset)sizeof(int) * CALLS * COUNT * rank;
  for (int writes = 1; writes >= 0; writes--) {
    for (int i = 0; i < CALLS * COUNT; i++) data[i] = writes ? i * ranks + rank : -1;
    MPI_Request requests[CALLS];
    MPI_Status statuses[CALLS];
    MPI_File_seek(file, start, MPI_SEEK_SET);
    if (rank > 0) MPI_Barrier(comm);
    for (long call = 0; call < CALLS; call++) {
      MPI_Datatype type;
      MPI_Type_contiguous(COUNT, MPI_INT, &type);
      MPI_Type_commit(&type);
      if (writes) MPI_File_iwrite_all(file, data + call * COUNT, 1, type, &requests[call]);
      if (!writes) MPI_File_iread_all(file, data + call * COUNT, 1, type, &requests[call]);
      MPI_Type_free(&type);
    }
    if (rank == 0) MPI_Barrier(comm);
    MPI_Wait(&requests[CALLS - 1], MPI_STATUS_IGNORE);
    MPI_Waitall(CALLS - 1, requests, statuses);
    CHECK_EQUAL(count_in(&statuses[0], MPI_INT), COUNT);
    for (int i = 0; i < CALLS * COUNT; i++) {
      if (data[i] != i * ranks + rank) FAIL("int %d is %d", i, data[i]);
    }
  }
  free(data);
  close_scratch(&file);
}

SCENARIO(immediate_collectives_take_turns, ONCE) { overlap_calls(4); }

SCENARIO(large_immediate_calls_run_in_the_background, ONCE) { overlap_calls(0); }
