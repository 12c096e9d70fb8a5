#include "memory/host_file.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>

#include "base/error.hpp"
#include "memory/free_space.hpp"
#include "memory/limits.hpp"
#include "memory/system/raw_call.hpp"

namespace transom::memory::host_file {
namespace {

constexpr int address_bits = 48;
constexpr int most_local_ranks = 16'000;

/// Enough for the bookkeeping of a rank's first windows.
constexpr std::uint64_t least_bytes_for_rank = 512 << 10;

enum class Mirror { allocated, adopted };

/// The part of a file without mirrors that the ranks claim from.
struct Commons {
  std::uint64_t first = 0;
  std::uint64_t size = 0;
  std::mutex mutex;
  /// What this rank has claimed, and does not use.
  FreeSpace space;
};

// These outlive MPI_Finalize, since the program may still hold memory from MPI_Alloc_mem.
int file = -1;
SharedFile *own_file = nullptr;
Commons *commons = nullptr;
int own_local_rank = 0;
std::atomic<bool> usable{false};

std::uint64_t mirror_start(int local_rank, Mirror mirror) {
  return (std::uint64_t{1} + 2ULL * local_rank + static_cast<int>(mirror)) << address_bits;
}

std::uint64_t size_with_mirrors(int local_ranks) {
  return mirror_start(local_ranks, Mirror::allocated);
}

std::uint64_t end_of_mailboxes(Dimensions dimensions) {
  return round_up(mailbox_offset + dimensions.mailbox_bytes, page_size());
}

}  // namespace

FileDescriptor create(Dimensions dimensions) {
  if (dimensions.local_ranks > most_local_ranks) {
    fail(ErrorClass::other, dimensions.local_ranks, " ranks share a host, and the limit is ",
         most_local_ranks);
  }
  const std::uint64_t size = std::min(size_with_mirrors(dimensions.local_ranks), largest_file());
  const std::uint64_t least =
      end_of_mailboxes(dimensions) + dimensions.local_ranks * least_bytes_for_rank;
  if (size < least) {
    errno = EFBIG;
    fail_system(
        text("give ", dimensions.local_ranks, " rank(s) their ", least, " bytes of shared memory"));
  }
  FileDescriptor created(memfd_create("transom", MFD_CLOEXEC));
  if (!created || ftruncate(created.get(), static_cast<off_t>(size)) != 0) {
    fail_system("create the job's shared memory");
  }
  return created;
}

void open(FileDescriptor opened, Dimensions dimensions, int local_rank) {
  struct stat status {};
  if (fstat(opened.get(), &status) != 0) fail_system("measure the job's shared memory");
  if (const std::uint64_t size = status.st_size; size < size_with_mirrors(dimensions.local_ranks)) {
    commons = new Commons;
    commons->first = end_of_mailboxes(dimensions);
    commons->size = round_down(size - commons->first, page_size());
  }
  file = opened.get();
  own_file = new SharedFile(std::move(opened));
  own_local_rank = local_rank;
  usable = true;
  pthread_atfork(nullptr, nullptr, disown);
}

bool is_open() { return usable; }

void disown() { usable = false; }

bool is_limited() { return commons != nullptr; }

SharedFile &own() { return *own_file; }

std::uint64_t reserve(std::uint64_t address, std::uint64_t size) {
  if (!is_limited()) return mirror_start(own_local_rank, Mirror::allocated) + address;
  const std::lock_guard guard(commons->mutex);
  if (const auto offset = commons->space.take(size)) return *offset;
  auto &claimed = own().header().claimed_bytes;
  std::uint64_t before = claimed;
  while (size <= commons->size - before) {
    if (claimed.compare_exchange_weak(before, before + size)) return commons->first + before;
  }
  fail(ErrorClass::no_memory, "cannot allocate ", size,
       " more bytes of shared memory: the limit on file size, ulimit -f, leaves ",
       commons->size - before, " for the ranks of this host");
}

void release(std::uint64_t offset, std::uint64_t size) {
  discard(offset, size);
  if (!is_limited()) return;
  const std::lock_guard guard(commons->mutex);
  const FreeSpace::Gap gap = commons->space.give(offset, size);
  // The last part that any rank has claimed can go back to all.
  const std::uint64_t start = gap.first - commons->first;
  if (std::uint64_t end = start + gap.size;
      own().header().claimed_bytes.compare_exchange_strong(end, start)) {
    commons->space.remove(gap);
  }
}

bool can_spare(std::uint64_t size) {
  if (!is_limited()) return true;
  const std::lock_guard guard(commons->mutex);
  return size <= commons->space.largest() ||
         own().header().claimed_bytes + size <= commons->size / 4 * 3;
}

bool can_hold_adopted_pages() { return !is_limited() && largest_file() == RLIM_INFINITY; }

std::uint64_t adopted_offset_of(std::uint64_t address) {
  return mirror_start(own_local_rank, Mirror::adopted) + address;
}

void discard(std::uint64_t offset, std::uint64_t size) {
  raw_call(SYS_fallocate, file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}

}  // namespace transom::memory::host_file
