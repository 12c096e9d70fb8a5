#include "datatype/release.hpp"

#include <utility>
#include <vector>

namespace transom::datatype {

void release(std::shared_ptr<const void> reference) noexcept {
  using References = std::vector<std::shared_ptr<const void>>;
  static thread_local References *outermost = nullptr;
  if (outermost != nullptr) {
    outermost->push_back(std::move(reference));
    return;
  }
  References postponed;
  outermost = &postponed;
  reference.reset();
  while (!postponed.empty()) {
    reference = std::move(postponed.back());
    postponed.pop_back();
    reference.reset();
  }
  outermost = nullptr;
}

}  // namespace transom::datatype
