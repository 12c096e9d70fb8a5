#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "c/attributes/attributes.hpp"
#include "c/groups/group_object.hpp"
#include "c/handles.hpp"
#include "c/info/info_object.hpp"
#include "comm/communicator.hpp"

namespace transom::shim {

struct CommObject : std::enable_shared_from_this<CommObject> {
  comm::CommunicatorPtr communicator;
  /// Stale once the program has freed it, while requests may still share the object.
  MPI_Comm handle = MPI_COMM_NULL;
  Labels labels;
  /// Null means MPI_ERRORS_ARE_FATAL.
  std::shared_ptr<ErrhandlerObject> errhandler;

  /// Guards the members below.
  SpinLock lock;
  InfoObject hints;
  std::shared_ptr<comm::SendBuffer> send_buffer;
  SessionBuffer session_buffer;
  /// How many partitioned requests have been made, by whether they send, peer and tag.
  std::map<std::tuple<bool, int, int>, int> partitioned_requests;

  bool is_predefined() const { return handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF; }
  /// Keeps the object past MPI_Comm_free.
  std::shared_ptr<CommObject> retain() {
    // The predefined ones never end, which spares most requests a reference count.
    return is_predefined() ? std::shared_ptr<CommObject>(std::shared_ptr<void>(), this)
                           : shared_from_this();
  }
  /// Tells the core, whose reports show the name.
  void on_renamed() const { communicator->set_name(labels.name); }
};

/// A handle that inherits the parent's error handler and session; MPI_COMM_NULL for null.
MPI_Comm publish_communicator(comm::CommunicatorPtr communicator, const CommObject &parent,
                              const InfoObject &info = {});
MPI_Comm publish_communicator(comm::CommunicatorPtr communicator,
                              std::shared_ptr<ErrhandlerObject> errhandler,
                              SessionBuffer session_buffer, const InfoObject &info);

/// Fail with MPI_ERR_COMM if the communicator is of the other kind.
comm::Communicator &require_intra(const CommObject &comm);
comm::Communicator &require_inter(const CommObject &comm);

[[noreturn, gnu::cold]] void fail_peer(const comm::Communicator &communicator, int rank,
                                       const char *parameter, ErrorClass error_class);

/// Fails unless the rank is one that the communicator's messages can go to.
inline void require_peer(const comm::Communicator &communicator, int rank, const char *parameter,
                         ErrorClass error_class = ErrorClass::rank) {
  if (static_cast<unsigned>(rank) >= static_cast<unsigned>(communicator.peers().size()))
      [[unlikely]]
    fail_peer(communicator, rank, parameter, error_class);
}

void publish_predefined_communicators();

}  // namespace transom::shim
