#pragma once

#include "datatype/buffer.hpp"

// Finds the buffers that a program sends unchanged, again and again, to ranks of its host. Only
// those are quicker to pull: a store to lines that a receiver has read costs more than a copy.
// Everything here needs the engine lock.
namespace transom::comm::resent_buffers {

/// Counts a send of contiguous data, and returns whether a pull would pay. It only looks at
/// samples.
bool note_send(const datatype::Buffer &data);
/// That send is copied twice all the same, since its pages are private. They are adopted once such
/// copies have cost as much.
void note_missed_pull(const datatype::Buffer &data);

/// memory::return_unused_pages() should follow.
void forget_all();

}  // namespace transom::comm::resent_buffers
