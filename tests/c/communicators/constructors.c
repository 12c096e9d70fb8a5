#include "harness.h"

/* Its peers are ranks first, first + step... of `comm`, as traffic on it shows. Frees it. */
static void expect_peers(MPI_Comm made, int count, int first, int step) {
  int is_inter, peers, *ids = calloc(ranks, sizeof *ids);
  MPI_Comm_test_inter(made, &is_inter);
  (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(made, &peers);
  CHECK_EQUAL(peers, count);
  MPI_Allgather(&rank, 1, MPI_INT, ids, 1, MPI_INT, made);
  for (int peer = 0; peer < count; ++peer) CHECK_EQUAL(ids[peer], first + peer * step);
  free(ids);
  MPI_Comm_free(&made);
}

static int count_of_parity(int parity) { return (ranks + 1 - parity) / 2; }

static MPI_Group group_of_parity(int parity) {
  MPI_Group all, group;
  MPI_Comm_group(comm, &all);
  MPI_Group_range_incl(all, parity < ranks, (int[][3]){{parity, ranks - 1, 2}}, &group);
  MPI_Group_free(&all);
  return group;
}

SCENARIO(subsets_by_every_constructor, ONCE) {
  const int parity = rank % 2, count = count_of_parity(parity);
  MPI_Group group = group_of_parity(parity);
  MPI_Comm made;
  MPI_Comm_split(comm, parity, -rank, &made);
  expect_peers(made, count, parity + 2 * (count - 1), -2);
  MPI_Comm_create(comm, group, &made);
  expect_peers(made, count, parity, 2);
  MPI_Comm_create_group(comm, group, 3, &made);
  expect_peers(made, count, parity, 2);
  MPI_Comm_create_from_group(group, "parity", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
  expect_peers(made, count, parity, 2);
  MPI_Comm_split(comm, parity ? MPI_UNDEFINED : 0, 0, &made);
  CHECK((made == MPI_COMM_NULL) == parity);
  if (!parity) expect_peers(made, count, 0, 2);
  MPI_Group_free(&group);
}

SCENARIO(intercommunicators, ONCE) {
  if (ranks < 2) return;
  const int parity = rank % 2, other = 1 - parity, others = count_of_parity(other);
  MPI_Group ours = group_of_parity(parity), theirs = group_of_parity(other);
  MPI_Comm side, inter, made;
  int result;
  MPI_Comm_create(comm, ours, &side);
  /* The last of each side leads. */
  MPI_Intercomm_create(side, count_of_parity(parity) - 1, comm, other + 2 * (others - 1), 5,
                       &inter);
  MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, "sides", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                   &made);
  MPI_Comm_compare(inter, made, &result);
  CHECK_EQUAL(result, MPI_CONGRUENT);
  expect_peers(made, others, other, 2);
  MPI_Comm_dup(inter, &made);
  expect_peers(made, others, other, 2);

  MPI_Comm_split(inter, rank / 2, 0, &made);
  CHECK((made == MPI_COMM_NULL) == ((rank ^ 1) == ranks));
  if (made != MPI_COMM_NULL) expect_peers(made, 1, rank ^ 1, 0);

  MPI_Intercomm_merge(inter, parity == 0, &made);
  MPI_Comm_rank(made, &result);
  CHECK_EQUAL(result, rank / 2 + (parity == 0 ? others : 0));
  MPI_Barrier(made);
  MPI_Comm_free(&made);
  expect_peers(inter, others, other, 2);
  MPI_Comm_free(&side);
  MPI_Group_free(&ours);
  MPI_Group_free(&theirs);
}

SCENARIO(many_communicators_keep_their_messages_apart, ONCE | PROMISE) {
  enum { COUNT = 20000 };
  static MPI_Comm copies[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    MPI_Comm_dup(comm, &copies[i]);
    MPI_Send(&i, 1, MPI_INT, next, 0, copies[i]);
  }
  for (int i = COUNT - 1, got = -1; i >= 0; --i) {
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copies[i], MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, i);
    MPI_Comm_free(&copies[i]);
  }
}

SCENARIO(unreceived_message_ends_with_its_communicator, ONCE | PROMISE) {
  for (int round = 0; round < 3; ++round) {
    MPI_Comm copy;
    int found = 1;
    MPI_Comm_dup(comm, &copy);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, copy, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    MPI_Barrier(comm);
    MPI_Send(&round, 1, MPI_INT, next, 0, copy);
    MPI_Barrier(comm);
    MPI_Comm_free(&copy);
  }
}

SCENARIO(split_by_resource, ONCE | PROMISE) {
  MPI_Comm host, guided;
  MPI_Info info;
  int result;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_hw_resource_type", "hwloc://Machine");
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_HW_GUIDED, 0, info, &guided);
  MPI_Comm_compare(host, guided, &result);
  CHECK_EQUAL(result, MPI_CONGRUENT);
  MPI_Comm_free(&guided);
  MPI_Info_set(info, "mpi_hw_resource_type", "teapot");
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_HW_GUIDED, 0, info, &guided);
  CHECK(guided == MPI_COMM_NULL);
  MPI_Info_set(info, "mpi_pset_name", "mpi://SELF");
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &guided);
  expect_peers(guided, 1, rank, 0);
  MPI_Info_free(&info);
  MPI_Comm_free(&host);
}

static bool asserts_no_any_tag(MPI_Comm communicator) {
  MPI_Info info;
  char value[8] = "";
  int length = sizeof value, found;
  MPI_Comm_get_info(communicator, &info);
  MPI_Info_get_string(info, "mpi_assert_no_any_tag", &length, value, &found);
  MPI_Info_free(&info);
  return strcmp(value, "true") == 0;
}

SCENARIO(hints_are_not_inherited, ONCE | PROMISE) {
  MPI_Comm hinted, copy;
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "TRUE");
  MPI_Comm_dup_with_info(comm, info, &hinted);
  MPI_Comm_dup(hinted, &copy);
  CHECK(asserts_no_any_tag(hinted) && !asserts_no_any_tag(copy));
  MPI_Info_free(&info);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&hinted);
}

SCENARIO(bad_constructions, ONCE | PROMISE) {
  MPI_Comm made, self = MPI_COMM_SELF;
  MPI_Group all;
  int size;
  MPI_Comm_group(comm, &all);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Comm_split(comm, -5, 0, &made), MPI_ERR_ARG, "color is -5");
  CHECK_ERROR(MPI_Comm_split_type(comm, 12345, 0, MPI_INFO_NULL, &made), MPI_ERR_ARG);
  CHECK_CAUSE(MPI_Comm_remote_size(comm, &size), MPI_ERR_COMM, "needs an intercommunicator");
  CHECK_CAUSE(MPI_Comm_free(&self), MPI_ERR_COMM, "MPI_COMM_SELF cannot be freed");
  CHECK_CAUSE(
      MPI_Intercomm_create_from_groups(all, 0, all, 0, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made),
      MPI_ERR_GROUP, "disjoint");
  if (ranks > 1) CHECK_ERROR(MPI_Comm_create(self, all, &made), MPI_ERR_GROUP);
  MPI_Comm_set_errhandler(self, MPI_ERRORS_ARE_FATAL);
  MPI_Group_free(&all);
}
