/* What works within a job works on a communicator of several. */
#include "children.h"

static void check_collectives(MPI_Comm merged) {
  int own, size, sum;
  MPI_Comm_rank(merged, &own);
  MPI_Comm_size(merged, &size);
  MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, merged);
  CHECK_EQUAL(sum, size * (size - 1) / 2);

  MPI_Group group;
  MPI_Comm copy, half, inter;
  MPI_Comm_group(merged, &group);
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &copy);
  MPI_Comm_split(copy, own % 2, own, &half);
  MPI_Intercomm_create(half, 0, copy, 1 - own % 2, 5, &inter);
  greet_all(inter);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
  MPI_Comm_free(&copy);
  MPI_Group_free(&group);
}

/* Frees the communicator first, so that only the window keeps the jobs connected. */
static void check_window(MPI_Comm *merged, bool is_allocated) {
  int own, size;
  long on_stack[2] = {0, 0}, *base = on_stack;
  MPI_Win win;
  MPI_Comm_rank(*merged, &own);
  MPI_Comm_size(*merged, &size);
  if (is_allocated) {
    MPI_Win_allocate(sizeof on_stack, sizeof *base, MPI_INFO_NULL, *merged, &base, &win);
    base[0] = 0;
  } else {
    MPI_Win_create(base, sizeof on_stack, sizeof *base, MPI_INFO_NULL, *merged, &win);
    MPI_Comm_free(merged);
  }
  MPI_Win_fence(0, win);
  MPI_Put(&(long){own}, 1, MPI_LONG, (own + 1) % size, 1, 1, MPI_LONG, win);
  MPI_Win_fence(0, win);
  CHECK_EQUAL(base[1], (own + size - 1) % size);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  for (int step = 0; step < 50 * size; step++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, step % size, 0, win);
    MPI_Accumulate(&(long){1}, 1, MPI_LONG, step % size, 0, 1, MPI_LONG, MPI_SUM, win);
    MPI_Win_unlock(step % size, win);
  }
  MPI_Win_fence(0, win);
  CHECK_EQUAL(base[0], 50 * size);
  MPI_Win_free(&win);
}

/* A plain store by a rank of one job is a plain load for a rank of the other. */
static void check_shared_memory(MPI_Comm merged) {
  int own, size, *base, *theirs;
  MPI_Comm host;
  MPI_Win win;
  MPI_Comm_split_type(merged, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &own);
  MPI_Comm_size(host, &size);
  for (int is_shared = 0; is_shared < 2; is_shared++) {
    (is_shared ? MPI_Win_allocate_shared : MPI_Win_allocate)(sizeof *base, 1, MPI_INFO_NULL, host,
                                                             &base, &win);
    *base = 1000 + own;
    MPI_Win_fence(0, win);
    for (int other = 0; other < size; other++) {
      MPI_Aint bytes;
      MPI_Win_shared_query(win, other, &bytes, &(int){0}, &theirs);
      CHECK(bytes == sizeof *base && *theirs == 1000 + other);
    }
    MPI_Win_free(&win);
  }
  MPI_Comm_free(&host);
}

static void check_process_sets(MPI_Comm merged) {
  int likeness;
  MPI_Comm part;
  MPI_Info info;
  MPI_Info_create(&info);
  for (int is_self = 0; is_self < 2; is_self++) {
    MPI_Info_set(info, "mpi_pset_name", is_self ? "mpi://SELF" : "mpi://WORLD");
    MPI_Comm_split_type(merged, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part);
    MPI_Comm_compare(part, is_self ? MPI_COMM_SELF : MPI_COMM_WORLD, &likeness);
    CHECK_EQUAL(likeness, MPI_CONGRUENT);
    MPI_Comm_free(&part);
  }
  MPI_Info_free(&info);
}

ROLE(member_of_sets) {
  MPI_Comm merged;
  MPI_Intercomm_merge(parent, 1, &merged);
  check_process_sets(merged);
}

SCENARIO(process_sets_stay_within_a_job, ONCE | PROMISE) {
  MPI_Comm merged, inter = spawn_role(comm, "member_of_sets", 2);
  MPI_Intercomm_merge(inter, 0, &merged);
  check_process_sets(merged);
  MPI_Comm_free(&merged);
  MPI_Comm_free(&inter);
}

static void use_merged(MPI_Comm inter, int high) {
  MPI_Comm merged;
  MPI_Intercomm_merge(inter, high, &merged);
  MPI_Comm_disconnect(&inter);
  check_collectives(merged);
  check_shared_memory(merged);
  check_window(&merged, true);
  check_window(&merged, false);
}

ROLE(merger) { use_merged(parent, 0); }

SCENARIO(windows_and_collectives_span_jobs, ONCE) { use_merged(spawn_role(comm, "merger", 2), 0); }

/* The children of two spawns have never met when their parents join them. */
static void join_siblings(MPI_Comm inter, bool is_child, MPI_Comm bridge, int remote_leader) {
  MPI_Comm family, families;
  MPI_Intercomm_merge(inter, is_child, &family);
  MPI_Intercomm_create(family, 0, bridge, remote_leader, 3, &families);
  greet_all(families);
  use_merged(families, 1);
  MPI_Comm_free(&family);
  MPI_Comm_disconnect(&inter);
}

ROLE(sibling) { join_siblings(parent, true, MPI_COMM_NULL, 0); }

SCENARIO(unrelated_jobs_meet_through_their_parents, ONCE) {
  if (ranks < 2 || (rank != 0 && rank != ranks - 1)) return;
  join_siblings(spawn_role(MPI_COMM_SELF, "sibling", 2), false, comm, ranks - 1 - rank);
}

SCENARIO(a_group_keeps_its_members_after_they_leave, ONCE | PROMISE) {
  MPI_Group groups[2], both, own, mixed;
  for (int i = 0; i < 2; i++) {
    MPI_Comm inter = spawn_role(comm, "greeter", 2);
    MPI_Comm_remote_group(inter, &groups[i]);
    greet_all(inter);
    MPI_Comm_disconnect(&inter);
  }
  int size;
  MPI_Comm unused;
  MPI_Group_union(groups[0], groups[1], &both);
  MPI_Group_size(both, &size);
  CHECK_EQUAL(size, 4);
  MPI_Comm_group(comm, &own);
  MPI_Group_union(own, both, &mixed);
  CHECK_CAUSE(MPI_Comm_create_from_group(mixed, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &unused),
              MPI_ERR_GROUP, "no longer shares a communicator");
  MPI_Group *all[] = {&groups[0], &groups[1], &both, &own, &mixed};
  for (int i = 0; i < LENGTH(all); i++) MPI_Group_free(all[i]);
}
