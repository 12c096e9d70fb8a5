#include "api/communicators.hpp"

#include <array>
#include <mutex>

#include "c/communicators/comm_object.hpp"
#include "c/errors/errhandler_object.hpp"
#include "comm/lifecycle.hpp"

namespace transom::shim {
namespace {

/// Promises that a program may make. Matching is no faster for them, so they are only reported.
constexpr std::array assertions{"mpi_assert_no_any_tag", "mpi_assert_no_any_source",
                                "mpi_assert_exact_length", "mpi_assert_allow_overtaking",
                                "mpi_assert_strict_persistent_collective_ordering"};

void publish_permanent(MPI_Comm handle, comm::Communicator &communicator, const char *name) {
  auto object = std::make_shared<CommObject>();
  object->communicator = comm::CommunicatorPtr(comm::CommunicatorPtr(), &communicator);
  object->handle = handle;
  object->labels.name = name;
  publish_predefined(handle, std::move(object));
}

}  // namespace

void publish_predefined_communicators() {
  publish_permanent(MPI_COMM_WORLD, comm::world(), "MPI_COMM_WORLD");
  publish_permanent(MPI_COMM_SELF, comm::self(), "MPI_COMM_SELF");
}

MPI_Comm publish_communicator(comm::CommunicatorPtr communicator,
                              std::shared_ptr<ErrhandlerObject> errhandler,
                              SessionBuffer session_buffer, const InfoObject &info) {
  if (communicator == nullptr) return MPI_COMM_NULL;
  const auto object = std::make_shared<CommObject>();
  object->communicator = std::move(communicator);
  object->errhandler = std::move(errhandler);
  object->session_buffer = std::move(session_buffer);
  comm_set_info(*object, info);
  object->handle = publish<MPI_Comm>(object);
  return object->handle;
}

MPI_Comm publish_communicator(comm::CommunicatorPtr communicator, const CommObject &parent,
                              const InfoObject &info) {
  return publish_communicator(std::move(communicator), read_errhandler(parent.errhandler),
                              parent.session_buffer, info);
}

comm::Communicator &require_intra(const CommObject &comm) {
  if (comm.communicator->is_inter()) {
    fail(ErrorClass::communicator, "this call needs an intracommunicator, not ",
         comm.communicator->description());
  }
  return *comm.communicator;
}

comm::Communicator &require_inter(const CommObject &comm) {
  if (!comm.communicator->is_inter()) {
    fail(ErrorClass::communicator, "this call needs an intercommunicator, not ",
         comm.communicator->description());
  }
  return *comm.communicator;
}

void fail_peer(const comm::Communicator &communicator, int rank, const char *parameter,
               ErrorClass error_class) {
  fail(error_class, parameter, " is ", rank, ", but ", communicator.description(), " has ",
       communicator.is_inter() ? "remote " : "", "ranks 0..", communicator.peers().size() - 1);
}

void comm_size(CommObject &comm, int *size) { *size = comm.communicator->size(); }

void comm_rank(CommObject &comm, int *rank) { *rank = comm.communicator->rank(); }

void comm_test_inter(CommObject &comm, int *flag) { *flag = comm.communicator->is_inter() ? 1 : 0; }

void comm_remote_size(CommObject &comm, int *size) { *size = require_inter(comm).peers().size(); }

void comm_group(CommObject &comm, MPI_Group *group) {
  *group = publish_group(comm.communicator->group(), comm.session_buffer);
}

void comm_remote_group(CommObject &comm, MPI_Group *group) {
  *group = publish_group(require_inter(comm).remote_group(), comm.session_buffer);
}

void comm_compare(CommObject &comm1, CommObject &comm2, int *result) {
  const comm::Communicator &a = *comm1.communicator;
  const comm::Communicator &b = *comm2.communicator;
  const comm::Likeness likeness =
      std::max(comm::compare(*a.group(), *b.group()), comm::compare(a.peers(), b.peers()));
  *result = &comm1 == &comm2                        ? MPI_IDENT
            : likeness == comm::Likeness::identical ? MPI_CONGRUENT
            : likeness == comm::Likeness::similar   ? MPI_SIMILAR
                                                    : MPI_UNEQUAL;
}

void comm_set_info(CommObject &comm, const InfoObject &info) {
  const std::lock_guard guard(comm.lock);
  for (const char *key : assertions) {
    if (const auto value = info.get_boolean(key)) comm.hints.set(key, *value ? "true" : "false");
  }
}

void comm_get_info(CommObject &comm, MPI_Info *info_used) {
  InfoObject info;
  info.set("mpi_memory_alloc_kinds", memory_kinds);
  const std::lock_guard guard(comm.lock);
  for (const char *key : assertions) info.set(key, comm.hints.get(key).value_or("false"));
  *info_used = publish_info(std::move(info));
}

void comm_free(MPI_Comm *comm) {
  const CommObject &object = lookup(*comm, "comm");
  if (object.is_predefined()) {
    fail(ErrorClass::communicator, *comm == MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "MPI_COMM_SELF",
         " cannot be freed");
  }
  delete_attributes(*comm);
  retire(comm);
}

}  // namespace transom::shim
