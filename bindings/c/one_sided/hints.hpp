#pragma once

#include <cstdint>

#include "c/info/info_object.hpp"
#include "c/one_sided/win_object.hpp"

namespace transom::shim {

/// The value of mpi_minimum_memory_alignment, or 1. Fails unless it is a power of two.
std::uint64_t alignment_in(const InfoObject &info);

/// Whether the hints suggest that an adapter's atomics will serve the window.
bool asks_for_adapter_atomics(const InfoObject &info);

/// Keeps the known hints that a window was made with.
void set_initial_hints(WinObject &win, const InfoObject &info);

}  // namespace transom::shim
