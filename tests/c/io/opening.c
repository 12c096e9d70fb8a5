/* Opening and closing, sizes, hints and error handlers. */
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

static int try_to_open(const char *path, int mode) {
  MPI_File file;
  const int code = MPI_File_open(comm, path, mode, MPI_INFO_NULL, &file);
  CHECK((code == MPI_SUCCESS) == (file != MPI_FILE_NULL));
  if (code == MPI_SUCCESS) MPI_File_close(&file);
  return code;
}

SCENARIO(open_says_why_it_fails, ONCE | PROMISE) {
  const char *path = scratch_path();
  const int create = MPI_MODE_CREATE | MPI_MODE_WRONLY;
  CHECK_CAUSE(try_to_open(path, MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE, path);
  CHECK_CAUSE(MPI_File_delete(path, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, path);
  CHECK_CAUSE(try_to_open("/no/such/folder", create), MPI_ERR_NO_SUCH_FILE, "/no/such/folder");
  CHECK_CAUSE(try_to_open("/", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "directory");
  CHECK_CAUSE(try_to_open("daos:/pool/data", create), MPI_ERR_IO, "POSIX");
  CHECK_CAUSE(try_to_open(path, MPI_MODE_CREATE), MPI_ERR_AMODE, "exactly one");
  CHECK_ERROR(try_to_open(path, MPI_MODE_CREATE | MPI_MODE_RDONLY), MPI_ERR_AMODE);
  CHECK_ERROR(try_to_open(path, MPI_MODE_SEQUENTIAL | MPI_MODE_RDWR), MPI_ERR_AMODE);
  CHECK_ERROR(try_to_open(path, rank == 0 ? -1 : create), MPI_ERR_AMODE);
  if (ranks > 1) {
    CHECK_ERROR(try_to_open(path, create | (rank == 0 ? MPI_MODE_APPEND : 0)), MPI_ERR_NOT_SAME);
  }
  CHECK(access(path, F_OK) != 0);
  MPI_Barrier(comm);

  CHECK_EQUAL(try_to_open(path, create | MPI_MODE_EXCL), MPI_SUCCESS);
  CHECK_CAUSE(try_to_open(path, create | MPI_MODE_EXCL), MPI_ERR_FILE_EXISTS, path);
  CHECK_CAUSE(try_to_open(rank == ranks - 1 ? "/absent" : path, MPI_MODE_RDONLY),
              MPI_ERR_NO_SUCH_FILE, "/absent");
  char long_path[3000] = "/";
  memset(long_path + 1, 'x', sizeof long_path - 2);
  CHECK_CAUSE(try_to_open(long_path, create), MPI_ERR_BAD_FILE, "too long");
  delete_scratch();
}

SCENARIO(permissions_hold_for_an_ordinary_user, ONCE | PROMISE) {
  if (geteuid() == 0) return;
  MPI_File file = open_scratch("file_perm=600");
  MPI_File_close(&file);
  CHECK(chmod(scratch_path(), 0200) == 0);
  CHECK_CAUSE(try_to_open(scratch_path(), MPI_MODE_RDONLY), MPI_ERR_ACCESS, "Permission denied");
  CHECK_ERROR(try_to_open("/new", MPI_MODE_CREATE | MPI_MODE_WRONLY), MPI_ERR_ACCESS);

  /* Neither a mapping nor a read lock can be had. */
  enum { COUNT = 1000 };
  int *data = malloc(sizeof(int) * COUNT * ranks);
  for (int i = 0; i < COUNT; i++) data[i] = i * ranks + rank;
  file = open_scratch_as(MPI_MODE_WRONLY, NULL);
  MPI_File_set_atomicity(file, 1);
  interleave(file, 1, 0);
  MPI_File_write_all(file, data, COUNT, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(chmod(scratch_path(), 0600) == 0);
  read_scratch(data, (long)sizeof(int) * COUNT * ranks);
  for (int i = 0; i < COUNT * ranks; i++) CHECK_EQUAL(data[i], i);
  free(data);
  close_scratch(&file);
}

SCENARIO(delete_on_close_survives_a_change_of_folder, ONCE | PROMISE) {
  char before[4096], folder[1024];
  strcpy(folder, scratch_path());
  char *name = strrchr(folder, '/');
  *name++ = '\0';
  CHECK(getcwd(before, sizeof before) != NULL && chdir(folder) == 0);
  MPI_File file;
  MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  CHECK(access(name, F_OK) == 0 && chdir("/") == 0);
  CHECK_EQUAL(MPI_File_close(&file), MPI_SUCCESS);
  CHECK(chdir(before) == 0 && access(scratch_path(), F_OK) != 0);
}

SCENARIO(sizes_change_and_append_starts_at_the_end, ONCE) {
  MPI_File file = open_scratch(NULL);
  MPI_Offset size, shared;
  const MPI_Offset steps[][3] = {{0, 100, 100}, {1, 50, 100}, {1, 5000, 5000}, {0, 12, 12}};
  for (int i = 0; i < LENGTH(steps); i++) {
    (steps[i][0] ? MPI_File_preallocate : MPI_File_set_size)(file, steps[i][1]);
    MPI_File_get_size(file, &size);
    CHECK_EQUAL(size, steps[i][2]);
    MPI_Barrier(comm);
  }
  MPI_File_close(&file);

  file = open_scratch_as(MPI_MODE_WRONLY | MPI_MODE_APPEND, NULL);
  MPI_File_get_position_shared(file, &shared);
  CHECK(position_in(file) == 12 && shared == 12);
  int mode, comparison;
  MPI_Group of_file, of_comm;
  MPI_File_get_amode(file, &mode);
  CHECK_EQUAL(mode, MPI_MODE_WRONLY | MPI_MODE_APPEND);
  MPI_File_get_group(file, &of_file);
  MPI_Comm_group(comm, &of_comm);
  MPI_Group_compare(of_file, of_comm, &comparison);
  CHECK_EQUAL(comparison, MPI_IDENT);
  MPI_Group_free(&of_file);
  MPI_Group_free(&of_comm);
  close_scratch(&file);
}

SCENARIO(hints_in_force_are_reported, ONCE | PROMISE) {
  MPI_File file =
      open_scratch("cb_nodes=1000000 cb_buffer_size=8192 striping_unit=junk file_perm=0600");
  CHECK_EQUAL(atoi(hint_of(file, "cb_nodes")), ranks);
  CHECK_EQUAL(atoi(hint_of(file, "cb_buffer_size")), 8192);
  CHECK(strcmp(hint_of(file, "striping_unit"), "") == 0);
  CHECK(strcmp(hint_of(file, "filename"), scratch_path()) == 0);
  struct stat status;
  CHECK(stat(scratch_path(), &status) == 0 && (status.st_mode & 0777) == 0600);

  MPI_Info info = info_of("cb_nodes=1 romio_cb_write=Disable cb_buffer_size=-4");
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
  CHECK_EQUAL(atoi(hint_of(file, "cb_nodes")), 1);
  CHECK_EQUAL(atoi(hint_of(file, "cb_buffer_size")), 8192);
  CHECK(strcmp(hint_of(file, "romio_cb_write"), "disable") == 0);
  close_scratch(&file);
}

SCENARIO(a_file_of_hints_overrides_the_program, ONCE | PROMISE) {
  char path[1100];
  snprintf(path, sizeof path, "%s.hints%d", scratch_path(), rank);
  FILE *hints = fopen(path, "w");
  fputs("# cb_nodes 7\r\n\r\n  cb_buffer_size \t 4096 \r\nlonely\ncb_buffer_size 2\nCB_NODES 1",
        hints);
  fclose(hints);
  setenv("ROMIO_HINTS", path, 1);
  MPI_File file = open_scratch("cb_buffer_size=8192");
  CHECK_EQUAL(atoi(hint_of(file, "cb_buffer_size")), 4096);
  CHECK_EQUAL(atoi(hint_of(file, "cb_nodes")), 1);
  close_scratch(&file);
  unsetenv("ROMIO_HINTS");
  unlink(path);
}

static MPI_File noted_file;
static int noted_code;

static void note(MPI_File *file, int *code, ...) {
  noted_file = *file;
  noted_code = *code;
}

SCENARIO(files_inherit_the_handler_of_the_null_file, ONCE | PROMISE) {
  MPI_Errhandler handler;
  MPI_File_create_errhandler(note, &handler);
  MPI_File_set_errhandler(MPI_FILE_NULL, handler);
  MPI_Errhandler_free(&handler);
  try_to_open(scratch_path(), MPI_MODE_RDONLY);
  CHECK(noted_file == MPI_FILE_NULL);
  CHECK_ERROR(noted_code, MPI_ERR_NO_SUCH_FILE);

  MPI_File file;
  MPI_Barrier(comm);
  MPI_File_open(comm, scratch_path(), MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  MPI_File_seek(file, -1, MPI_SEEK_SET);
  CHECK(noted_file == file);
  CHECK_ERROR(noted_code, MPI_ERR_ARG);
  MPI_File_call_errhandler(file, MPI_ERR_QUOTA);
  CHECK_EQUAL(noted_code, MPI_ERR_QUOTA);
  close_scratch(&file);
}

SCENARIO(misuse_of_a_file_is_refused, ONCE | PROMISE) {
  MPI_File file = open_scratch(NULL);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  int data[4] = {0};
  MPI_Status *none = MPI_STATUS_IGNORE;
  CHECK_ERROR(MPI_File_write_at(file, -1, data, 1, MPI_INT, none), MPI_ERR_ARG);
  CHECK_ERROR(MPI_File_write_at(file, INT64_MAX, data, 1, MPI_INT, none), MPI_ERR_COUNT);
  CHECK_ERROR(MPI_File_write(file, data, -1, MPI_INT, none), MPI_ERR_COUNT);
  CHECK_ERROR(MPI_File_write(file, NULL, 1, MPI_INT, none), MPI_ERR_BUFFER);
  CHECK_CAUSE(MPI_File_seek(file, 0, 7), MPI_ERR_ARG, "whence");
  CHECK_ERROR(MPI_File_set_size(file, -1), MPI_ERR_ARG);
  if (ranks > 1) CHECK_ERROR(MPI_File_set_size(file, rank), MPI_ERR_NOT_SAME);
  if (ranks > 1) CHECK_ERROR(MPI_File_set_atomicity(file, rank == 0), MPI_ERR_NOT_SAME);
  CHECK_CAUSE(MPI_File_read_all_end(file, data, none), MPI_ERR_IO, "split");
  MPI_File_read_all_begin(file, data, 1, MPI_INT);
  CHECK_CAUSE(MPI_File_write_all_begin(file, data, 1, MPI_INT), MPI_ERR_IO, "split");
  CHECK_CAUSE(MPI_File_write_all_end(file, data, none), MPI_ERR_IO, "split");
  CHECK_EQUAL(MPI_File_read_all_end(file, data, none), MPI_SUCCESS);

  interleave(file, 1, 0);
  CHECK_CAUSE(MPI_File_write(file, data, 3, MPI_BYTE, none), MPI_ERR_TYPE, "etype");
  /* One rank's mistake must not leave the others waiting. */
  const bool errs = rank == ranks - 1;
  CHECK_ERROR(MPI_File_write_at_all(file, errs ? -1 : 0, data, 1, MPI_INT, none), MPI_ERR_ARG);
  CHECK_ERROR(MPI_File_write_all(file, data, errs ? -1 : 1, MPI_INT, none), MPI_ERR_COUNT);
  CHECK_ERROR(MPI_File_write_ordered(file, errs ? NULL : data, 1, MPI_INT, none), MPI_ERR_BUFFER);
  CHECK_CAUSE(
      MPI_File_set_view(file, 0, MPI_INT, MPI_INT, errs ? "ebcdic" : "native", MPI_INFO_NULL),
      MPI_ERR_UNSUPPORTED_DATAREP, "ebcdic");
  const MPI_File stale = file;
  MPI_File_close(&file);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_File_sync(stale), MPI_ERR_FILE);

  file = open_scratch_as(MPI_MODE_RDONLY, NULL);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_File_write(file, data, 1, MPI_INT, none), MPI_ERR_READ_ONLY, scratch_path());
  CHECK_ERROR(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY);
  MPI_File_close(&file);
  file = open_scratch_as(MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, NULL);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_File_read_shared(file, data, 1, MPI_INT, none), MPI_ERR_ACCESS);
  CHECK_ERROR(MPI_File_write(file, data, 1, MPI_INT, none), MPI_ERR_UNSUPPORTED_OPERATION);
  close_scratch(&file);
}
