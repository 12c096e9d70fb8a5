#pragma once

#include <cstdint>

#include "base/file_descriptor.hpp"
#include "memory/shared_file.hpp"

// The layout of this job's sparse file. A header and the mailboxes come first. Then each rank has
// two mirrors of its whole address space, in which a page's offset follows from its address: no
// allocator is needed, and neighbouring pages stay one mapping. Where `ulimit -f` leaves no room
// for mirrors, the ranks claim parts of the file as they need them, and adopt nothing.
namespace transom::memory::host_file {

inline constexpr std::uint64_t mailbox_offset = 256 << 10;
static_assert(sizeof(FileHeader) <= mailbox_offset);

struct Dimensions {
  int local_ranks;
  std::uint64_t mailbox_bytes;
};

FileDescriptor create(Dimensions dimensions);
void open(FileDescriptor file, Dimensions dimensions, int local_rank);
/// False before start-up, and in the child of a fork, which must leave the file alone.
bool is_open();
/// For the child of a fork.
void disown();
/// Whether the file has no mirrors.
bool is_limited();
SharedFile &own();

/// Finds the place for whole pages that this rank is about to map at an address, or fails.
std::uint64_t reserve(std::uint64_t address, std::uint64_t size);
/// Discards them, and frees their place.
void release(std::uint64_t offset, std::uint64_t size);
/// For pages that could be private instead: whether they leave a quarter of a limited file to those
/// that cannot.
bool can_spare(std::uint64_t size);

/// Whether the file has a mirror for adopted pages, and this process may write there.
bool can_hold_adopted_pages();
std::uint64_t adopted_offset_of(std::uint64_t address);

/// Gives the pages back to the system. They read as zeros afterwards.
void discard(std::uint64_t offset, std::uint64_t size);

}  // namespace transom::memory::host_file
