#pragma once

#include "memory/pages.hpp"

// Adopts the buffers that a program sends again and again to ranks of its host, once the copies
// that this would have spared have cost as much. Everything here needs the engine lock.
namespace transom::comm::resent_buffers {

void note_copied_send(memory::Pages pages);
void note_shared_send(memory::Pages pages);

/// memory::return_unused_pages() should follow.
void forget_all();

}  // namespace transom::comm::resent_buffers
