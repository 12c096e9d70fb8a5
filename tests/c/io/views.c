/* Views and the individual pointer. */
#include "files.h"

static int set_indexed_view(MPI_File file, int blocks, const int *lengths, const int *starts) {
  MPI_Datatype filetype;
  MPI_Type_indexed(blocks, lengths, starts, MPI_INT, &filetype);
  MPI_Type_commit(&filetype);
  const int code = MPI_File_set_view(file, 0, MPI_INT, filetype, "native", MPI_INFO_NULL);
  MPI_Type_free(&filetype);
  return code;
}

SCENARIO(positions_follow_the_view, ONCE) {
  MPI_File file = open_scratch(NULL);
  MPI_File_set_size(file, 26);
  set_indexed_view(file, 2, (int[]){2, 1}, (int[]){1, 4}); /* Ints 1 2 4, 5 6 8, 9 10 12. */
  const int places[] = {1, 2, 4, 5, 6, 8, 9};
  for (int i = 0; i < LENGTH(places); i++) {
    MPI_Offset offset;
    MPI_File_get_byte_offset(file, i, &offset);
    CHECK_EQUAL(offset, places[i] * sizeof(int));
  }
  MPI_File_seek(file, 0, MPI_SEEK_END); /* The file ends inside int 6. */
  CHECK_EQUAL(position_in(file), 5);
  MPI_File_seek(file, -4, MPI_SEEK_CUR);
  int data[2];
  MPI_File_read(file, data, 2, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_EQUAL(position_in(file), 3);

  MPI_Offset displacement;
  MPI_Datatype etype, filetype;
  char name[MPI_MAX_DATAREP_STRING];
  int size;
  MPI_File_get_view(file, &displacement, &etype, &filetype, name);
  MPI_Type_size(filetype, &size);
  CHECK(displacement == 0 && etype == MPI_INT && size == 12 && strcmp(name, "native") == 0);
  MPI_Type_free(&filetype);
  close_scratch(&file);
}

SCENARIO(only_a_reader_may_see_bytes_twice, ONCE | PROMISE) {
  MPI_File file = open_scratch(NULL);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  MPI_File_write_at_all(file, 0, (int[]){10, 11, 12, 13}, 4, MPI_INT, MPI_STATUS_IGNORE);
  const int lengths[] = {3, 2}, starts[] = {0, 1};
  CHECK_CAUSE(set_indexed_view(file, 2, lengths, starts), MPI_ERR_IO, "overlap");
  CHECK_CAUSE(set_indexed_view(file, 2, lengths, (int[]){5, 0}), MPI_ERR_IO, "decrease");
  CHECK_CAUSE(set_indexed_view(file, 2, lengths, (int[]){-1, 5}), MPI_ERR_IO, "negative");
  CHECK_EQUAL(set_indexed_view(file, 0, lengths, starts), MPI_SUCCESS);
  CHECK_CAUSE(MPI_File_write(file, lengths, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_IO, "empty");
  MPI_File_close(&file);

  /* Rank 0 cannot take part in the gathering, but the others can. */
  file = open_scratch_as(MPI_MODE_RDONLY, "romio_cb_read=enable");
  set_indexed_view(file, rank == 0 ? 2 : 1, lengths, starts);
  int data[5] = {0};
  MPI_File_read_all(file, data, rank == 0 ? 5 : 3, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(memcmp(data, (int[]){10, 11, 12, rank == 0 ? 11 : 0, rank == 0 ? 12 : 0}, sizeof data) ==
        0);
  close_scratch(&file);
}

/* A list of its 10^12 blocks would not fit in memory, nor could each round be visited. */
SCENARIO(a_huge_sparse_view_costs_nothing, ONCE | PROMISE) {
  MPI_File file = open_scratch("romio_cb_read=enable romio_cb_write=enable cb_buffer_size=8192");
  MPI_Datatype filetype;
  MPI_Type_vector_c(1000000000000, 1, ranks + 1, MPI_INT, &filetype);
  MPI_Type_commit(&filetype);
  MPI_File_set_view(file, rank * sizeof(int), MPI_INT, filetype, "native", MPI_INFO_NULL);
  MPI_Type_free(&filetype);
  const MPI_Offset position = rank % 2 ? ((MPI_Offset)1 << 36) / (ranks + 1) : 0;
  int written[3] = {rank, 7, 8}, read[3] = {0};
  MPI_File_write_at_all(file, position, written, 3, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, position, read, 3, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(memcmp(written, read, sizeof read) == 0);
  close_scratch(&file);
}

/* The ranks' bytes add up to the length of their span, but int 1 is written twice and int 2 never.
 */
SCENARIO(an_overlap_does_not_hide_a_hole, ONCE | PROMISE) {
  MPI_File file = open_scratch("romio_cb_write=enable");
  if (rank == 0) MPI_File_write(file, (int[]){1, 1, 77, 1, 1}, 5, MPI_INT, MPI_STATUS_IGNORE);
  set_indexed_view(file, 2, (int[]){rank == 0 ? 2 : 1, 1},
                   (int[]){rank == 0 ? 0 : 1, rank == 0 ? 3 : 4});
  MPI_File_write_all(file, (int[]){5, 5, 5}, rank < 2 ? 3 - rank : 0, MPI_INT, MPI_STATUS_IGNORE);
  int data[5];
  read_scratch(data, sizeof data);
  CHECK(memcmp(data, (int[]){5, 5, 77, 5, ranks > 1 ? 5 : 1}, sizeof data) == 0);
  close_scratch(&file);
}

/* Each rank has a handle of its own, so no lock within a handle could protect the holes. */
SCENARIO(writers_with_holes_spare_each_other, ONCE) {
  enum { COUNT = 20000, ROUNDS = 10 };
  MPI_File all = open_scratch(NULL), own;
  MPI_File_open(MPI_COMM_SELF, scratch_path(), MPI_MODE_WRONLY, MPI_INFO_NULL, &own);
  interleave(own, 1, 0);
  int *data = malloc((size_t)COUNT * ranks * sizeof(int));
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < COUNT; i++) data[i] = round + i * ranks + rank;
    MPI_File_write_at(own, 0, data, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    read_scratch(data, (long)COUNT * ranks * (long)sizeof(int));
    for (int i = 0; i < COUNT * ranks; i++) CHECK_EQUAL(data[i], round + i);
  }
  free(data);
  MPI_File_close(&own);
  close_scratch(&all);
}
