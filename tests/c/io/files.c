#include "files.h"

#include <unistd.h>

const char *scratch_path(void) {
  static char path[1024];
  if (path[0] == '\0') {
    long id = getpid();
    MPI_Bcast(&id, 1, MPI_LONG, 0, comm);
    snprintf(path, sizeof path, "%s/transom-test-%ld", getenv("TMPDIR") ?: "/tmp", id);
  }
  return path;
}

MPI_Info info_of(const char *hints) {
  MPI_Info info;
  MPI_Info_create(&info);
  char key[64], value[64];
  for (int used; hints && sscanf(hints, " %63[^=]=%63s%n", key, value, &used) == 2; hints += used) {
    MPI_Info_set(info, key, value);
  }
  return info;
}

const char *hint_of(MPI_File file, const char *key) {
  static char value[MPI_MAX_INFO_VAL];
  int length = sizeof value, found;
  MPI_Info info;
  MPI_File_get_info(file, &info);
  MPI_Info_get_string(info, key, &length, value, &found);
  MPI_Info_free(&info);
  return found ? value : "";
}

MPI_File open_scratch_as(int mode, const char *hints) {
  MPI_File file;
  MPI_Info info = info_of(hints);
  CHECK_EQUAL(MPI_File_open(comm, scratch_path(), mode, info, &file), MPI_SUCCESS);
  MPI_Info_free(&info);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  return file;
}

MPI_File open_scratch(const char *hints) {
  return open_scratch_as(MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, hints);
}

void delete_scratch(void) {
  MPI_Barrier(comm);
  if (rank == 0) CHECK_EQUAL(MPI_File_delete(scratch_path(), MPI_INFO_NULL), MPI_SUCCESS);
  MPI_Barrier(comm);
}

void close_scratch(MPI_File *file) {
  CHECK_EQUAL(MPI_File_close(file), MPI_SUCCESS);
  CHECK(*file == MPI_FILE_NULL);
  delete_scratch();
}

long read_scratch(void *bytes, long room) {
  MPI_Barrier(comm);
  FILE *file = fopen(scratch_path(), "rb");
  CHECK(file != NULL);
  fseek(file, 0, SEEK_END);
  const long size = ftell(file), wanted = size < room ? size : room;
  rewind(file);
  if (wanted > 0) CHECK_EQUAL(fread(bytes, 1, wanted, file), wanted);
  fclose(file);
  MPI_Barrier(comm);
  return size;
}

void interleave(MPI_File file, int piece, int gap) {
  MPI_Datatype block, filetype;
  MPI_Type_contiguous(piece, MPI_INT, &block);
  MPI_Type_create_resized(block, 0, (MPI_Aint)sizeof(int) * (piece * ranks + gap), &filetype);
  MPI_Type_commit(&filetype);
  CHECK_EQUAL(MPI_File_set_view(file, (MPI_Offset)sizeof(int) * piece * rank, MPI_INT, filetype,
                                "native", MPI_INFO_NULL),
              MPI_SUCCESS);
  MPI_Type_free(&block);
  MPI_Type_free(&filetype);
}

int count_in(const MPI_Status *status, MPI_Datatype type) {
  int count;
  MPI_Get_count(status, type, &count);
  return count;
}

MPI_Offset position_in(MPI_File file) {
  MPI_Offset position;
  MPI_File_get_position(file, &position);
  return position;
}
