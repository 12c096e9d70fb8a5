#include "rma/agreement.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace transom::rma {

void agree(comm::Communicator &communicator, const std::optional<Error> &fault) {
  if (!comm::holds_anywhere(communicator, fault.has_value())) return;

  const auto own = static_cast<char>(fault ? fault->error_class() : ErrorClass::none);
  std::vector<char> classes(communicator.size());
  comm::allgather_bytes(communicator, &own, classes.data(), 1);
  const auto failed = std::find_if(classes.begin(), classes.end(), [](char c) { return c != 0; });
  const auto culprit = static_cast<int>(failed - classes.begin());
  std::array<char, 400> cause{};
  if (fault) std::string_view(fault->what()).copy(cause.data(), cause.size() - 1);
  comm::broadcast_bytes(communicator, cause.data(), cause.size(), culprit);
  if (fault) throw Error(*fault);
  fail(static_cast<ErrorClass>(*failed), "on rank ", culprit, ": ", std::string(cause.data()));
}

}  // namespace transom::rma
