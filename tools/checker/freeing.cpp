#include <malloc.h>
#include <sys/mman.h>

#include <unordered_map>

#include "base/text.hpp"
#include "tools/checker/instrumentation/wrapping.hpp"
#include "tools/checker/one_sided/buffers.hpp"
#include "tools/checker/one_sided/regions.hpp"

// Notices memory that is freed while a window or an operation still uses it.
namespace transom::checker {
namespace {

/// From MPI_Alloc_mem.
Lasting<std::unordered_map<const void *, std::uint64_t>> block_sizes;

bool is_any_memory_in_use() {
  return !(hull_of_lent_regions.is_empty() && origin_buffers.hull().is_empty() &&
           result_buffers.hull().is_empty()) &&
         is_watching();
}

void check_freed(const void *base, std::uint64_t size, const char *function) {
  const Run bytes{address_of(base), address_of(base) + size};
  if (!hull_of_lent_regions.may_overlap(bytes) && !may_disturb_buffers(bytes, true)) return;
  const int saved_errno = errno;
  const Inside inside;
  // The library frees memory under its own lock, for which the holder of this one may be waiting.
  constexpr int attempts = 100;
  if (const Guard guard(attempts); !guard.has_given_up()) {
    const auto freer = [&]() -> Finding::Step {
      return {own_rank, text(function, " frees it"),
              sites::location_of(sites::current_compiled_site())};
    };
    check_freed_regions(bytes, freer);
    check_freed_buffers(bytes, freer);
  } else {
    distrust_retired_buffers();
  }
  errno = saved_errno;
}

}  // namespace
}  // namespace transom::checker

using namespace transom::checker;

TRANSOM_EXPORT void free(void *base) noexcept {
  // Looking a function up may free memory, which then leaks.
  static constinit std::atomic<void (*)(void *)> next{nullptr};
  [[gnu::tls_model("initial-exec")]] static constinit thread_local bool is_looking_up = false;
  if (next.load(std::memory_order_relaxed) == nullptr) {
    if (std::exchange(is_looking_up, true)) return;
    next = find_next<void(void *)>("free");
    is_looking_up = false;
  }
  if (base != nullptr && is_any_memory_in_use())
    check_freed(base, malloc_usable_size(base), "free");
  next.load(std::memory_order_relaxed)(base);
}

TRANSOM_EXPORT void *realloc(void *base, std::size_t size) noexcept {
  static auto *const next = find_next<void *(void *, std::size_t)>("realloc");
  // Whether the block moves is chance, unless it shrinks.
  if (base != nullptr && is_any_memory_in_use()) {
    const std::size_t old_size = malloc_usable_size(base);
    const std::size_t kept = size > old_size ? 0 : size;
    if (kept < old_size) check_freed(static_cast<char *>(base) + kept, old_size - kept, "realloc");
  }
  return next(base, size);
}

TRANSOM_EXPORT int munmap(void *base, std::size_t size) noexcept {
  static auto *const next = find_next<int(void *, std::size_t)>("munmap");
  if (is_any_memory_in_use()) check_freed(base, size, "munmap");
  return next(base, size);
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr) {
  const Inside inside;
  const int code = PMPI_Alloc_mem(size, info, baseptr);
  const Guard guard;
  if (code == MPI_SUCCESS && is_checking) (*block_sizes)[*static_cast<void **>(baseptr)] = size;
  return code;
}

int MPI_Free_mem(void *base) {
  const Inside inside;
  std::uint64_t size = 0;
  {
    const Guard guard;
    if (const auto entry = block_sizes->extract(base)) size = entry.mapped();
  }
  if (size != 0 && is_checking) check_freed(base, size, "MPI_Free_mem");
  return PMPI_Free_mem(base);
}
