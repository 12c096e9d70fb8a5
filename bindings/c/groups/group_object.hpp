#pragma once

#include <memory>

#include "c/handles.hpp"
#include "comm/group.hpp"

namespace transom::comm {
class SendBuffer;
}

namespace transom::shim {

/// The buffer for buffered sends of the session that an object derives from. Null in the world
/// model.
using SessionBuffer = std::shared_ptr<comm::SendBuffer>;

struct GroupObject {
  comm::GroupPtr group;
  SessionBuffer session_buffer;
};

/// A new handle, or MPI_GROUP_EMPTY.
MPI_Group publish_group(comm::GroupPtr group, SessionBuffer session_buffer = nullptr);

void publish_predefined_groups();

}  // namespace transom::shim
