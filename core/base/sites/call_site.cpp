#include "base/sites/call_site.hpp"

#include <pthread.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/sites/interpreters.hpp"
#include "base/sites/modules.hpp"
#include "base/sites/source_lines.hpp"
#include "base/text.hpp"

namespace transom::sites {
namespace {

/// Marks a site that is the address of a text.
constexpr std::uintptr_t line_bit = std::uintptr_t{1} << 63;

enum class Language { compiled, python, java };

struct Frame {
  std::uintptr_t return_address = 0;
  /// The stack pointer at the call.
  std::uintptr_t stack = 0;
};

/// The way from an entry point up to the program.
struct Ascent {
  static constexpr int most_frames = 6;

  /// Frames below this stack address do not count.
  std::uintptr_t start = 0;
  /// The first few in Transom's libraries, and then the program's.
  std::array<Frame, most_frames> frames{};
  int depth = 0;
  Language language = Language::compiled;
  Module module{};
  std::uintptr_t program = 0;
};

Language language_of(const Module &module) {
  // A native method that ends in a tail call returns straight to the virtual machine's code.
  if (module.path == nullptr || module.file_name().starts_with("libtransom_jni"))
    return Language::java;
  std::string_view folder = module.path;
  folder.remove_suffix(module.file_name().size());
  const bool is_extension = module.file_name().starts_with("_native.") ||  //
                            module.file_name().starts_with("MPI.");
  return is_extension && (folder.ends_with("/transom/") || folder.ends_with("/mpi4py/"))
             ? Language::python
             : Language::compiled;
}

_Unwind_Reason_Code climb(_Unwind_Context *context, void *data) {
  Ascent &ascent = *static_cast<Ascent *>(data);
  const Frame frame{_Unwind_GetIP(context), _Unwind_GetCFA(context)};
  if (frame.stack < ascent.start) return _URC_NO_REASON;
  if (ascent.depth < Ascent::most_frames) ascent.frames[ascent.depth] = frame;
  ++ascent.depth;
  ascent.module = module_of(frame.return_address);
  ascent.language = language_of(ascent.module);
  if (ascent.language == Language::compiled && ascent.module.is_transom()) return _URC_NO_REASON;
  ascent.program = frame.return_address;
  return _URC_END_OF_STACK;
}

Ascent ascend(std::uintptr_t start) {
  Ascent ascent{.start = start};
  _Unwind_Backtrace(climb, &ascent);
  return ascent;
}

Site site_at_top(const Ascent &ascent) {
  if (ascent.language == Language::compiled) return Site{ascent.program};
  const std::string *line =
      ascent.language == Language::python ? python_line(ascent.module.path) : java_line();
  return line != nullptr ? Site{reinterpret_cast<std::uintptr_t>(line) | line_bit} : Site::unknown;
}

/// Where x86-64 keeps a frame's return address. Elsewhere this never matches, so every call
/// unwinds.
std::uintptr_t word_below(std::uintptr_t stack) {
  std::uintptr_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void *>(stack - sizeof word), sizeof word);
  return word;
}

/// Unwinding takes microseconds. A frame's size follows from its return address, so if the same
/// return addresses lie at the same distances as before, the way up is the same.
bool retrace(const Ascent &known, std::uintptr_t start, std::uintptr_t &program) {
  for (int index = 0; index < known.depth; ++index) {
    program = word_below(known.frames[index].stack - known.start + start);
    if (index + 1 < known.depth && program != known.frames[index].return_address) return false;
  }
  return program - known.module.first < known.module.end - known.module.first;
}

bool can_be_retraced(const Ascent &ascent) {
  return ascent.program != 0 && ascent.depth <= Ascent::most_frames &&
         std::all_of(ascent.frames.begin(), ascent.frames.begin() + ascent.depth,
                     [](Frame frame) { return word_below(frame.stack) == frame.return_address; });
}

using KnownAscents = std::array<Ascent, 61>;

/// Not thread_local: dlopen has only about a kilobyte for all of this library's thread variables.
/// A key's value also outlasts the exit handlers, from which a program may call MPI.
KnownAscents &ascents_of_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void *ascents) { delete static_cast<KnownAscents *>(ascents); });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new KnownAscents{});
  return *static_cast<KnownAscents *>(pthread_getspecific(key));
}

}  // namespace

Site detail::site_behind(Caller caller) {
  KnownAscents &known_ascents = ascents_of_thread();
  const auto address = reinterpret_cast<std::uintptr_t>(caller.return_address);
  const auto start = reinterpret_cast<std::uintptr_t>(caller.frame);
  Ascent &known = known_ascents[address % known_ascents.size()];
  if (known.frames[0].return_address == address) {
    if (known.language != Language::compiled) return site_at_top(known);
    if (std::uintptr_t program = 0; retrace(known, start, program)) return Site{program};
  }
  const Ascent ascent = ascend(start);
  if (ascent.language != Language::compiled || can_be_retraced(ascent)) known = ascent;
  if (ascent.language == Language::compiled && ascent.depth == 1) {
    known_code = {ascent.module.first, ascent.module.end - ascent.module.first};
  }
  return site_at_top(ascent);
}

Site current_site() { return site_at_top(ascend(0)); }

Site current_compiled_site() {
  const Ascent ascent = ascend(0);
  return ascent.language == Language::compiled ? Site{ascent.program} : Site::unknown;
}

std::string location_of(Site site) {
  const auto value = static_cast<std::uintptr_t>(site);
  if ((value & line_bit) != 0) {
    return text(described_mark, *reinterpret_cast<const std::string *>(value & ~line_bit));
  }
  const Module module = module_of(value);
  // A return address may already belong to the next line.
  return module.path != nullptr ? text(Hex{value - 1 - module.bias}, ' ', module.full_path()) : "";
}

}  // namespace transom::sites
