#include "transport/host_file.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "transport/free_space.hpp"

namespace transom::transport::host_file {
namespace {

constexpr int address_bits = 48;
constexpr int most_local_ranks = 16'000;
constexpr std::uint64_t view_granule = 4 << 20;
constexpr std::size_t fewest_views_before_trimming = 64;

/// Enough for the bookkeeping of the first windows.
constexpr std::uint64_t least_share = 512 << 10;

enum class Mirror { allocated, adopted };

/// This rank's part of a file without mirrors.
struct Share {
  std::uint64_t size = 0;
  std::atomic<std::uint64_t> used = 0;
  std::mutex mutex;
  FreeSpace space;
};

struct Views {
  std::mutex mutex;
  std::map<std::uint64_t, std::shared_ptr<Mapping>> by_offset;
  std::size_t trim_at = fewest_views_before_trimming;
};

// These outlive MPI_Finalize, since the program may still hold memory from MPI_Alloc_mem.
int file = -1;
Views *views = nullptr;
Share *share = nullptr;
int own_local_rank = 0;
std::atomic<bool> usable{false};

std::uint64_t mirror_start(int local_rank, Mirror mirror) {
  return (std::uint64_t{1} + 2ULL * local_rank + static_cast<int>(mirror)) << address_bits;
}

std::uint64_t size_with_mirrors(int local_ranks) {
  return mirror_start(local_ranks, Mirror::allocated);
}

/// The kernel answers a write past this with SIGXFSZ.
std::uint64_t largest_file() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

void trim_views() {
  std::erase_if(views->by_offset, [](const auto &entry) { return entry.second.use_count() == 1; });
  views->trim_at = std::max(fewest_views_before_trimming, 2 * views->by_offset.size());
}

}  // namespace

FileDescriptor create(Plan plan) {
  if (plan.local_ranks > most_local_ranks) {
    fail(ErrorClass::other, plan.local_ranks, " ranks share a host, and the limit is ",
         most_local_ranks);
  }
  const std::uint64_t size = std::min(size_with_mirrors(plan.local_ranks), largest_file());
  const std::uint64_t least =
      round_up(plan.mailbox_bytes, page_size()) + plan.local_ranks * least_share;
  if (size < least) {
    errno = EFBIG;
    fail_system(
        text("give ", plan.local_ranks, " rank(s) their ", least, " bytes of shared memory"));
  }
  FileDescriptor created(memfd_create("transom", MFD_CLOEXEC));
  if (!created || ftruncate(created.get(), static_cast<off_t>(size)) != 0) {
    fail_system("create the job's shared memory");
  }
  return created;
}

void open(FileDescriptor opened, Plan plan, int local_rank) {
  struct stat status {};
  if (fstat(opened.get(), &status) != 0) fail_system("measure the job's shared memory");
  if (const std::uint64_t size = status.st_size; size < size_with_mirrors(plan.local_ranks)) {
    const std::uint64_t first = round_up(plan.mailbox_bytes, page_size());
    share = new Share;
    share->size = round_down((size - first) / plan.local_ranks, page_size());
    share->space.give(first + local_rank * share->size, share->size);
  }
  file = opened.release();
  views = new Views;
  own_local_rank = local_rank;
  usable = true;
  pthread_atfork(nullptr, nullptr, [] { usable = false; });
}

bool is_open() { return usable; }

bool is_limited() { return share != nullptr; }

int descriptor() { return file; }

std::uint64_t reserve(std::uint64_t address, std::uint64_t size) {
  if (share == nullptr) return mirror_start(own_local_rank, Mirror::allocated) + address;
  const std::lock_guard guard(share->mutex);
  if (const auto offset = share->space.take(size)) {
    share->used += size;
    return *offset;
  }
  fail(ErrorClass::no_memory, "cannot allocate ", size,
       " more bytes of shared memory: the limit on file size, ulimit -f, leaves ", share->size,
       " for each rank of this host");
}

void release(std::uint64_t offset, std::uint64_t size) {
  discard(offset, size);
  if (share == nullptr) return;
  const std::lock_guard guard(share->mutex);
  share->space.give(offset, size);
  share->used -= size;
}

bool can_spare(std::uint64_t size) {
  return !is_limited() || share->used + size <= share->size / 2;
}

bool can_hold_adopted_pages() { return !is_limited() && largest_file() == RLIM_INFINITY; }

std::uint64_t adopted_offset_of(std::uint64_t address) {
  return mirror_start(own_local_rank, Mirror::adopted) + address;
}

std::shared_ptr<std::byte> view(std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t first = round_down(offset, view_granule);
  const std::uint64_t length =
      round_up(offset + std::max<std::uint64_t>(size, 1), view_granule) - first;
  const std::lock_guard guard(views->mutex);
  auto found = views->by_offset.find(first);
  if (found == views->by_offset.end() || found->second->size() < length) {
    // A large idle view holds address space that the new one may need.
    if (views->by_offset.size() >= views->trim_at || length > 4 * view_granule) trim_views();
    auto mapping = std::make_shared<Mapping>(Mapping::of_file(descriptor(), first, length));
    madvise(mapping->data(), length, MADV_DONTDUMP);
    found = views->by_offset.insert_or_assign(first, std::move(mapping)).first;
  }
  return {found->second, found->second->data() + (offset - first)};
}

void discard(std::uint64_t offset, std::uint64_t size) {
  fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

bool read_sparse(std::uint64_t offset, std::uint64_t size, std::byte *to) {
  const auto start = static_cast<off_t>(offset);
  const auto end = static_cast<off_t>(offset + size);
  for (off_t at = start; at < end;) {
    at = syscall(SYS_lseek, file, at, SEEK_DATA);
    if (at < 0) return errno == ENXIO;
    if (at >= end) break;
    const off_t hole = std::min(end, syscall(SYS_lseek, file, at, SEEK_HOLE));
    while (at < hole) {
      const long count = syscall(SYS_pread64, descriptor(), to + (at - start), hole - at, at);
      if (count <= 0) return false;
      at += count;
    }
  }
  return true;
}

}  // namespace transom::transport::host_file
