#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/file_descriptor.hpp"
#include "base/mapping.hpp"

// All memory that the ranks of a host share lies in one sparse memfd, so an offset names it in
// every process. The mailboxes come first. Then each rank has two mirrors of its whole address
// space, in which a page's offset follows from its address: no allocator is needed, and
// neighbouring pages stay one mapping.
namespace transom::transport::host_file {

enum class Mirror { allocated, adopted };

FileDescriptor create(int local_ranks);
void open(FileDescriptor file, int local_rank);
/// False before start-up, and in the child of a fork, which must leave the file alone.
bool is_open();
int descriptor();

std::uint64_t offset_of(Mirror mirror, std::uint64_t address);

/// Maps a range. Mappings are wide and cached, so most calls make no system call.
std::shared_ptr<std::byte> view(std::uint64_t offset, std::uint64_t size);

/// Gives the pages back to the system. They read as zeros afterwards.
void discard(std::uint64_t offset, std::uint64_t size);

/// Copies a range onto fresh zero pages, skipping what was never written. It makes bare
/// system calls and reads no heap memory, so the pages may be any part of the process.
bool read_sparse(std::uint64_t offset, std::uint64_t size, std::byte *to);

}  // namespace transom::transport::host_file
