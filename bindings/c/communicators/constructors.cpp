#include "comm/constructors.hpp"

#include <cstring>

#include "api/communicators.hpp"
#include "c/collectives/call.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/errors/errhandler_object.hpp"
#include "transport/engine.hpp"

namespace transom::shim {
namespace {

void require_subgroup(const comm::Group &group, const comm::Communicator &parent) {
  for (int member = 0; member < group.size(); ++member) {
    if (!parent.group()->contains(group.job_rank(member))) {
      fail(ErrorClass::group, "member ", member, " of the group is not in ", parent.description());
    }
  }
}

void require_leader(int leader, const comm::Group &group, const char *parameter) {
  if (leader < 0 || leader >= group.size())
    fail(ErrorClass::rank, parameter, " is ", leader, ", but its group has ", group.size(),
         " members");
}

std::string_view checked_string_tag(const char *stringtag) {
  const std::size_t length = strnlen(stringtag, MPI_MAX_STRINGTAG_LEN + 1);
  if (length > MPI_MAX_STRINGTAG_LEN)
    fail(ErrorClass::argument, "stringtag is longer than ", MPI_MAX_STRINGTAG_LEN, " characters");
  return {stringtag, length};
}

/// If a copy callback fails, no handle is left.
MPI_Comm publish_duplicate(comm::CommunicatorPtr child, const CommObject &parent,
                           const InfoObject &info) {
  MPI_Comm handle = publish_communicator(std::move(child), parent, info);
  copy_attributes(parent.handle, handle);
  return handle;
}

}  // namespace

void comm_dup(CommObject &comm, MPI_Comm *newcomm) { comm_dup_with_info(comm, {}, newcomm); }

void comm_dup_with_info(CommObject &comm, const InfoObject &info, MPI_Comm *newcomm) {
  *newcomm = MPI_COMM_NULL;
  *newcomm = publish_duplicate(comm::duplicate(*comm.communicator), comm, info);
}

void comm_idup(CommObject &comm, MPI_Comm *newcomm, MPI_Request *request) {
  comm_idup_with_info(comm, {}, newcomm, request);
}

void comm_idup_with_info(CommObject &comm, const InfoObject &info, MPI_Comm *newcomm,
                         MPI_Request *request) {
  const comm::CommunicatorPtr child = comm::begin_duplicate(*comm.communicator);
  *newcomm = MPI_COMM_NULL;
  *newcomm = publish_duplicate(child, comm, info);
  CollectiveCall({request}, comm).run([child](comm::Scope parent) {
    return comm::finish_duplicate(parent, *child);
  });
}

void comm_split(CommObject &comm, int color, int key, MPI_Comm *newcomm) {
  if (color < 0 && color != MPI_UNDEFINED)
    fail(ErrorClass::argument, "color is ", color, ", but must be MPI_UNDEFINED or at least 0");
  *newcomm = publish_communicator(comm::split(*comm.communicator, color, key), comm);
}

void comm_create(CommObject &comm, GroupObject &group, MPI_Comm *newcomm) {
  require_subgroup(*group.group, *comm.communicator);
  *newcomm = publish_communicator(comm::create(*comm.communicator, group.group), comm);
}

void comm_create_group(CommObject &comm, GroupObject &group, int tag, MPI_Comm *newcomm) {
  comm::Communicator &parent = require_intra(comm);
  require_non_negative(tag, "tag", ErrorClass::tag);
  require_subgroup(*group.group, parent);
  *newcomm = publish_communicator(comm::create_among(parent, group.group, tag), comm);
}

void comm_create_from_group(GroupObject &group, const char *stringtag, const InfoObject &info,
                            ErrhandlerObject &errhandler, MPI_Comm *newcomm) {
  auto handler = errhandler_for(MPI_COMM_NULL, errhandler);
  *newcomm = publish_communicator(comm::create_among(group.group, checked_string_tag(stringtag)),
                                  std::move(handler), group.session_buffer, info);
}

void intercomm_create(CommObject &local_comm, int local_leader, MPI_Comm peer_comm,
                      int remote_leader, int tag, MPI_Comm *newintercomm) {
  comm::Communicator &local = require_intra(local_comm);
  require_leader(local_leader, *local.group(), "local_leader");
  comm::Communicator *bridge = nullptr;
  if (local.rank() == local_leader) {
    require_non_negative(tag, "tag", ErrorClass::tag);
    bridge = lookup(peer_comm, "peer_comm").communicator.get();
    require_peer(*bridge, remote_leader, "remote_leader");
    if (local.group()->contains(bridge->peers().job_rank(remote_leader)))
      fail(ErrorClass::rank, "remote_leader is ", remote_leader, ", which is in the local group");
  }
  *newintercomm = publish_communicator(
      comm::connect(local, local_leader, bridge, remote_leader, tag), local_comm);
}

void intercomm_create_from_groups(GroupObject &local_group, int local_leader,
                                  GroupObject &remote_group, int remote_leader,
                                  const char *stringtag, const InfoObject &info,
                                  ErrhandlerObject &errhandler, MPI_Comm *newintercomm) {
  auto handler = errhandler_for(MPI_COMM_NULL, errhandler);
  const std::string_view tag = checked_string_tag(stringtag);
  comm::CommunicatorPtr inter;
  if (local_group.group->size() > 0 && remote_group.group->size() > 0) {
    if (!local_group.group->contains(transport::rank()))
      fail(ErrorClass::group, "this process is not in local_group");
    require_leader(local_leader, *local_group.group, "local_leader");
    require_leader(remote_leader, *remote_group.group, "remote_leader");
    inter = comm::connect(local_group.group, local_leader, remote_group.group, remote_leader, tag);
  }
  *newintercomm =
      publish_communicator(std::move(inter), std::move(handler), local_group.session_buffer, info);
}

void intercomm_merge(CommObject &intercomm, int high, MPI_Comm *newintracomm) {
  *newintracomm = publish_communicator(comm::merge(require_inter(intercomm), high != 0), intercomm);
}

}  // namespace transom::shim
