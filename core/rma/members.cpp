#include "rma/members.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "transport/engine.hpp"

namespace transom::rma {

int Members::index_of(int member) const {
  if (are_all_neighbours()) return member >= 0 && member < size ? member : -1;
  const auto found = std::ranges::lower_bound(neighbours, member, {}, &Neighbour::rank);
  if (found == neighbours.end() || found->rank != member) return -1;
  return static_cast<int>(found - neighbours.begin());
}

void Members::check_rank(int member) const {
  if (member < 0 || member >= size) {
    fail(ErrorClass::rank, "rank ", member, " is not in the window, whose ranks are 0 to ",
         size - 1);
  }
}

void Members::set_name(std::string name) {
  const std::lock_guard guard(name_mutex_);
  name_ = std::move(name);
}

std::string Members::description() const {
  const std::lock_guard guard(name_mutex_);
  return name_.empty() ? text("an unnamed window") : text("window '", name_, "'");
}

std::string Members::describe_excess(int member, Range touched) const {
  if (flavour == Flavour::dynamic) {
    return text("the ", touched.size(), " bytes at ",
                Hex{static_cast<std::uint64_t>(touched.first)},
                " are not all in memory attached on rank ", member);
  }
  return text("the target buffer is bytes ", touched.first, "..", touched.end, " of a ",
              shapes[member].size, "-byte window on rank ", member);
}

void hand_over_lock(const Members &members, int owner_index) {
  const Neighbour &owner = members.neighbours[owner_index];
  while (const std::optional<int> seat = owner.control->lock_queue().grant_next()) {
    if (*seat == Control::proxy_seat) {
      transport::wake_service(owner.peer);
    } else {
      transport::wake(members.neighbours[Control::neighbour_in(*seat)].peer);
    }
  }
}

}  // namespace transom::rma
