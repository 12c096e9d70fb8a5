#include "harness.h"

/* The members, as ranks of `comm`, are these. Frees the group. */
static void expect_members(MPI_Group group, int count, const int expected[]) {
  MPI_Group all;
  int size = -1;
  MPI_Comm_group(comm, &all);
  MPI_Group_size(group, &size);
  CHECK_EQUAL(size, count);
  for (int member = 0, found; member < count; ++member) {
    MPI_Group_translate_ranks(group, 1, &member, all, &found);
    CHECK_EQUAL(found, expected[member]);
    MPI_Group_translate_ranks(all, 1, &expected[member], group, &found);
    CHECK_EQUAL(found, member);
  }
  MPI_Group_free(&all);
  MPI_Group_free(&group);
}

SCENARIO(group_algebra, ONCE) {
  if (ranks < 4) return;
  MPI_Group all, uneven, descending, made;
  int result;
  MPI_Comm_group(comm, &all);
  MPI_Group_incl(all, 3, (int[]){1, 3, 0}, &uneven);
  MPI_Group_range_incl(all, 1, (int[][3]){{2, 0, -2}}, &descending);
  MPI_Group_union(descending, uneven, &made);
  expect_members(made, 4, (int[]){2, 0, 1, 3});
  MPI_Group_intersection(uneven, descending, &made);
  expect_members(made, 1, (int[]){0});
  MPI_Group_difference(uneven, descending, &made);
  expect_members(made, 2, (int[]){1, 3});
  MPI_Group_excl(uneven, 1, (int[]){1}, &made);
  expect_members(made, 2, (int[]){1, 0});
  MPI_Group_range_excl(uneven, 1, (int[][3]){{0, 2, 1}}, &made);
  CHECK(made == MPI_GROUP_EMPTY);

  MPI_Group_intersection(all, uneven, &made);
  MPI_Group_compare(made, uneven, &result);
  CHECK_EQUAL(result, MPI_SIMILAR);
  expect_members(made, 3, (int[]){0, 1, 3});
  MPI_Group_rank(descending, &result);
  CHECK_EQUAL(result, rank == 2 ? 0 : rank == 0 ? 1 : MPI_UNDEFINED);
  expect_members(descending, 2, (int[]){2, 0});
  MPI_Group_free(&uneven);
  MPI_Group_free(&all);
}

SCENARIO(bad_group_selections, ONCE | PROMISE) {
  MPI_Group all, made;
  MPI_Comm_group(comm, &all);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Group_incl(all, 2, (int[]){0, 0}, &made), MPI_ERR_RANK, "ranks[1]");
  CHECK_ERROR(MPI_Group_excl(all, 1, &ranks, &made), MPI_ERR_RANK);
  CHECK_ERROR(MPI_Group_range_incl(all, 1, (int[][3]){{0, 0, 0}}, &made), MPI_ERR_ARG);
  CHECK_ERROR(MPI_Group_range_incl(all, 1, (int[][3]){{0, INT32_MAX, 1}}, &made), MPI_ERR_RANK);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  MPI_Group_free(&all);
}
