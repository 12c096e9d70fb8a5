#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/file_descriptor.hpp"
#include "base/mapping.hpp"

// All memory that the ranks of a host share lies in one sparse memfd, so an offset names it in
// every process. The mailboxes come first. Then each rank has two mirrors of its whole address
// space, in which a page's offset follows from its address: no allocator is needed, and
// neighbouring pages stay one mapping. Where `ulimit -f` leaves no room for mirrors, each rank
// has an equal share of the file instead, and adopts nothing.
namespace transom::transport::host_file {

struct Plan {
  int local_ranks;
  std::uint64_t mailbox_bytes;
};

FileDescriptor create(Plan plan);
void open(FileDescriptor file, Plan plan, int local_rank);
/// False before start-up, and in the child of a fork, which must leave the file alone.
bool is_open();
/// Whether the ranks have shares in place of mirrors.
bool is_limited();
int descriptor();

/// Finds the place for whole pages that this rank is about to map at an address.
std::uint64_t reserve(std::uint64_t address, std::uint64_t size);
/// Discards them, and frees their place.
void release(std::uint64_t offset, std::uint64_t size);
/// For pages that could be private instead: whether they leave half of a share to those that
/// cannot.
bool can_spare(std::uint64_t size);

/// Whether the file has a mirror for adopted pages, and this process may write there.
bool can_hold_adopted_pages();
std::uint64_t adopted_offset_of(std::uint64_t address);

/// Maps a range. Mappings are wide and cached, so most calls make no system call.
std::shared_ptr<std::byte> view(std::uint64_t offset, std::uint64_t size);

/// Gives the pages back to the system. They read as zeros afterwards.
void discard(std::uint64_t offset, std::uint64_t size);

/// Copies a range onto fresh zero pages, skipping what was never written. It makes bare
/// system calls and reads no heap memory, so the pages may be any part of the process.
bool read_sparse(std::uint64_t offset, std::uint64_t size, std::byte *to);

}  // namespace transom::transport::host_file
