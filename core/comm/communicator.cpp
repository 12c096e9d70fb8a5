#include "comm/communicator.hpp"

#include <mutex>

#include "base/text.hpp"
#include "comm/host_layout.hpp"
#include "comm/protocol.hpp"
#include "transport/engine.hpp"

namespace transom::comm {

Communicator::Communicator(const GroupPtr &group, Context context, const GroupPtr &remote_group)
    : context_(context),
      group_(keep_connected(group)),
      remote_group_(keep_connected(remote_group)),
      peers_(remote_group_ ? remote_group_.get() : group_.get()),
      rank_(group_->rank_of(transport::rank())),
      size_(group_->size()),
      hosts_(lay_out(*group_)) {}

Communicator::~Communicator() {
  const transport::EngineLock lock;
  for (int kind = 0; kind < traffic_kinds; ++kind) close_context(context_ + kind);
}

std::string Communicator::description() const {
  const std::lock_guard guard(name_lock_);
  const char *noun = is_inter() ? "intercommunicator" : "communicator";
  if (!name_.empty()) return text(noun, " '", name_, "'");
  return text("an unnamed ", noun, " of ", size_, size_ == 1 ? " rank" : " ranks");
}

void Communicator::set_name(std::string name) {
  const std::lock_guard guard(name_lock_);
  name_.swap(name);
}

}  // namespace transom::comm
