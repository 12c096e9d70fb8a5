#pragma once

#include <cstdint>
#include <string>

// Where in the program an MPI call was made.
namespace transom::sites {

/// Valid in this process, and cheap to compare. It is a return address, or stands for a line of
/// Python or Java.
enum class Site : std::uintptr_t { unknown };

/// The frame of an entry point.
struct Caller {
  void *return_address;
  void *frame;
};

/// It must be expanded in the entry point itself.
#define TRANSOM_CALLER \
  (::transom::sites::Caller{__builtin_return_address(0), __builtin_dwarf_cfa()})

namespace detail {

/// The code of the program that this thread last called from.
struct KnownCode {
  std::uintptr_t first = 0;
  std::uintptr_t length = 0;
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local KnownCode known_code;

Site site_behind(Caller caller);

}  // namespace detail

/// Looks through the bindings of the other languages. From Python it takes the interpreter's lock,
/// so the caller must hold no lock of its own.
inline Site site_of(Caller caller) {
  const auto address = reinterpret_cast<std::uintptr_t>(caller.return_address);
  if (address - detail::known_code.first < detail::known_code.length) return Site{address};
  return detail::site_behind(caller);
}

/// As site_of(), from anywhere within the library.
Site current_site();
/// The same under a lock. It is unknown in Python and Java.
Site current_compiled_site();

/// The site as a text that describe() understands in any process that sees the same files. It is
/// empty if the site is unknown.
std::string location_of(Site site);

}  // namespace transom::sites
