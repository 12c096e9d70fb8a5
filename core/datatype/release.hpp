#pragma once

#include <memory>

namespace transom::datatype {

/// Drops a reference from a destructor. Chains of any length then end in a loop, where plain
/// members would recurse until the stack ran out.
void release(std::shared_ptr<const void> reference) noexcept;

}  // namespace transom::datatype
