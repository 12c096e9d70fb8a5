#include "support/views.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <new>

// Another library of the standard ABI lacks them.
#pragma weak PMPIX_Win_hold_memory
#pragma weak PMPIX_Release_memory

namespace transom::support {

struct View {
  void *address = nullptr;
  void *hold = nullptr;   ///< On the library's own mapping,
  void *pages = nullptr;  ///< or else a second mapping.
  std::size_t length = 0;
};

namespace {

bool hold_in_place(View &view, MPI_Win win, void *base) {
  view.address = base;
  return &PMPIX_Win_hold_memory != nullptr && PMPIX_Win_hold_memory(win, &view.hold) == MPI_SUCCESS;
}

bool map_again(View &view, void *base, std::size_t bytes) {
  if (bytes == 0) return false;
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(base) % getpagesize();
  view.length = lead + bytes;
  // An old size of zero asks for a second mapping. Linux refuses it for private memory.
  view.pages = mremap(static_cast<char *>(base) - lead, 0, view.length, MREMAP_MAYMOVE);
  if (view.pages == MAP_FAILED) return false;
  view.address = static_cast<char *>(view.pages) + lead;
  return true;
}

}  // namespace

View *hold_view(MPI_Win win, void *base, std::size_t bytes, AfterFree after_free) noexcept {
  std::unique_ptr<View> view(new (std::nothrow) View);
  if (!view) return nullptr;
  const bool is_held = after_free == AfterFree::contents ? hold_in_place(*view, win, base)
                                                         : map_again(*view, base, bytes);
  return is_held ? view.release() : nullptr;
}

void *view_address(const View *view) noexcept { return view->address; }

void blank_view(View *view) noexcept {
  if (view->pages == nullptr) return;
  // A failed MAP_FIXED may leave a hole, so the zeroes are made elsewhere and then moved here.
  // If there is no room for them, the view keeps the shared pages.
  void *zeroes = mmap(nullptr, view->length, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (zeroes == MAP_FAILED) return;
  if (mremap(zeroes, view->length, view->length, MREMAP_MAYMOVE | MREMAP_FIXED, view->pages) ==
      MAP_FAILED) {
    munmap(zeroes, view->length);
  }
}

void release_view(View *view) noexcept {
  if (view == nullptr) return;
  if (view->hold != nullptr) PMPIX_Release_memory(view->hold);
  if (view->pages != nullptr) munmap(view->pages, view->length);
  delete view;
}

}  // namespace transom::support
