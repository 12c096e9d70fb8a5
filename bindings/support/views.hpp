#pragma once

#include <mpi.h>

#include <cstddef>

// A Java buffer or a NumPy array may outlive the window whose memory it views. A View keeps those
// addresses valid until the language's collector releases it. Any thread may release one, even
// after MPI_Finalize.
namespace transom::support {

/// What a view holds once its window is freed.
enum class AfterFree {
  /// The window's data, at the window's address. For a language that counts references.
  contents,
  /// Private zeroes, at an address of its own. For a language whose collector may run much later,
  /// since the window's pages then go back with the window.
  zeroes
};

struct View;

/// Null if the library's memory cannot be held: for `contents` on any library but Transom, and for
/// `zeroes` if the memory is private or there is none.
View *hold_view(MPI_Win win, void *base, std::size_t bytes, AfterFree after_free) noexcept;

void *view_address(const View *view) noexcept;

/// Call it when the window is freed.
void blank_view(View *view) noexcept;

void release_view(View *view) noexcept;

}  // namespace transom::support
