/* What a window tells about itself, and the memory of shared and dynamic windows. */
#include "window.h"

static void *attribute(MPI_Win win, int keyval) {
  void *value;
  int found;
  MPI_Win_get_attr(win, keyval, &value, &found);
  CHECK(found);
  return value;
}

SCENARIO(window_attributes, EVERY_FLAVOR) {
  Window w = open_window(rank + 3, sizeof(double));
  const bool dynamic = flavor == DYNAMIC;
  const int expected_flavor = flavor == ALLOCATE ? MPI_WIN_FLAVOR_ALLOCATE
                              : flavor == SHARED ? MPI_WIN_FLAVOR_SHARED
                              : dynamic          ? MPI_WIN_FLAVOR_DYNAMIC
                                                 : MPI_WIN_FLAVOR_CREATE;
  CHECK(attribute(w.win, MPI_WIN_BASE) == (dynamic ? MPI_BOTTOM : w.base));
  CHECK_EQUAL(*(MPI_Aint *)attribute(w.win, MPI_WIN_SIZE), dynamic ? 0 : w.bytes);
  CHECK_EQUAL(*(int *)attribute(w.win, MPI_WIN_DISP_UNIT), dynamic ? 1 : w.unit);
  CHECK_EQUAL(*(int *)attribute(w.win, MPI_WIN_CREATE_FLAVOR), expected_flavor);
  CHECK_EQUAL(*(int *)attribute(w.win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
  close_window(&w);
}

SCENARIO(window_name_and_group, EVERY_FLAVOR) {
  Window w = open_window(1, 1);
  char name[MPI_MAX_OBJECT_NAME];
  int length, comparison;
  MPI_Win_get_name(w.win, name, &length);
  CHECK(length == 0 && name[0] == '\0');
  MPI_Win_set_name(w.win, "halo cells");
  MPI_Win_get_name(w.win, name, &length);
  CHECK(length == 10 && strcmp(name, "halo cells") == 0);
  MPI_Group of_window, of_comm;
  MPI_Win_get_group(w.win, &of_window);
  MPI_Comm_group(comm, &of_comm);
  MPI_Group_compare(of_window, of_comm, &comparison);
  CHECK_EQUAL(comparison, MPI_IDENT);
  MPI_Group_free(&of_window);
  MPI_Group_free(&of_comm);
  close_window(&w);
}

static int add_deleted_value(MPI_Win win, int keyval, void *value, void *total) {
  (void)win;
  (void)keyval;
  *(int *)total += *(int *)value;
  return MPI_SUCCESS;
}

/* The callback runs when a value is replaced or deleted, and when the window is freed. */
SCENARIO(user_attributes, EVERY_FLAVOR) {
  Window w = open_window(1, 1);
  int values[] = {1, 10, 100}, deleted = 0, keyval, found;
  void *value;
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, add_deleted_value, &keyval, &deleted);
  MPI_Win_set_attr(w.win, keyval, &values[0]);
  MPI_Win_set_attr(w.win, keyval, &values[1]);
  CHECK(attribute(w.win, keyval) == &values[1]);
  CHECK_EQUAL(deleted, 1);
  MPI_Win_delete_attr(w.win, keyval);
  MPI_Win_get_attr(w.win, keyval, &value, &found);
  CHECK(!found && deleted == 11);
  MPI_Win_set_attr(w.win, keyval, &values[2]);
  MPI_Win_free_keyval(&keyval);
  close_window(&w);
  CHECK_EQUAL(deleted, 111);
}

static bool has_hint(MPI_Win win, const char *key, const char *expected) {
  char value[MPI_MAX_INFO_VAL];
  int length = sizeof value, found;
  MPI_Info info;
  MPI_Win_get_info(win, &info);
  MPI_Info_get_string(info, key, &length, value, &found);
  MPI_Info_free(&info);
  return found && strcmp(value, expected) == 0;
}

SCENARIO(window_info, EVERY_FLAVOR) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "accumulate_ops", "same_op");
  MPI_Info_set(info, "unknown_key", "ignored");
  Window w = open_window_with_info(1, 1, info);
  CHECK(has_hint(w.win, "accumulate_ops", "same_op"));
  CHECK(has_hint(w.win, "no_locks", "false"));
  CHECK(!has_hint(w.win, "unknown_key", "ignored"));
  MPI_Info_set(info, "accumulate_ordering", "none");
  MPI_Win_set_info(w.win, info);
  CHECK(has_hint(w.win, "accumulate_ordering", "none"));
  MPI_Info_free(&info);
  close_window(&w);
}

/* The ranks' parts are contiguous, and plain loads and stores reach them. */
SCENARIO(shared_query, SHARED) {
  Window w = open_window(rank + 1, sizeof(int));
  int *first, *theirs, unit;
  MPI_Aint bytes;
  MPI_Win_shared_query(w.win, MPI_PROC_NULL, &bytes, &unit, &first);
  MPI_Win_shared_query(w.win, next, &bytes, &unit, &theirs);
  CHECK_EQUAL(bytes, (next + 1) * sizeof(int));
  CHECK_EQUAL(unit, sizeof(int));
  CHECK_EQUAL(theirs - first, next * (next + 1) / 2);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, w.win);
  theirs[next] = 50 + rank;
  settle(&w);
  CHECK_EQUAL(((int *)w.base)[rank], 50 + previous);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

/* 100 regions that share pages. Detaching half of them leaves the others in reach. */
SCENARIO(dynamic_regions, DYNAMIC) {
  enum { REGIONS = 100, COUNT = 30 };
  int(*regions)[COUNT] = calloc(REGIONS, sizeof *regions);
  const int value = rank + 1;
  MPI_Aint mine, theirs;
  MPI_Win win;
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  for (int i = 0; i < REGIONS; i++) MPI_Win_attach(win, regions[i], sizeof *regions);
  MPI_Get_address(regions, &mine);
  MPI_Sendrecv(&mine, 1, MPI_AINT, previous, 0, &theirs, 1, MPI_AINT, next, 0, comm,
               MPI_STATUS_IGNORE);
  for (int step = 1; step <= 2; step++) {
    MPI_Win_fence(0, win);
    for (int i = 0; i < REGIONS; i += step) {
      const MPI_Aint last = MPI_Aint_add(theirs, (i + 1) * sizeof *regions - sizeof(int));
      MPI_Accumulate(&value, 1, MPI_INT, next, last, 1, MPI_INT, MPI_SUM, win);
    }
    MPI_Win_fence(0, win);
    for (int i = 2 - step; i < REGIONS; i += 2) MPI_Win_detach(win, regions[i]);
  }
  MPI_Win_free(&win);
  for (int i = 0; i < REGIONS; i++)
    CHECK_EQUAL(regions[i][COUNT - 1], (2 - i % 2) * (previous + 1));
  free(regions);
}
