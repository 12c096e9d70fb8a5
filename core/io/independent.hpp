#pragma once

#include "io/access.hpp"
#include "io/view.hpp"

// Reads and writes that a rank does by itself.
namespace transom::io {

/// Returns how many bytes it moved. It takes the lock that the file system needs, if any.
std::int64_t move_batch(Storage &storage, const View &view, Direction direction,
                        const Batch &batch);

/// If it is atomic, no other atomic access to these bytes runs at the same time.
Moved move_alone(Storage &storage, const View &view, const Access &access, bool is_atomic);

}  // namespace transom::io
