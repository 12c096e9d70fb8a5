#include "foreign/bound_functions.hpp"

#include <array>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace transom::foreign {
namespace {

constexpr std::size_t most_functions = 1024;

/// An argument's register, whichever integer or pointer it holds, or none.
using Word = void *;
using Caller = int(Procedure *, Word, Word, Word, Word, Word, Word);

struct Bound {
  Procedure *caller;
  Procedure *function;
};

std::mutex mutex;
/// An entry is written once, before its trampoline is handed out.
std::array<Bound, most_functions> bindings;

[[gnu::noinline]] int call_bound(Word a, Word b, Word c, Word d, Word e, Word f,
                                 const Bound &binding) {
  return reinterpret_cast<Caller *>(binding.caller)(binding.function, a, b, c, d, e, f);
}

template <std::size_t index>
int trampoline(Word a, Word b, Word c, Word d, Word e, Word f) {
  return call_bound(a, b, c, d, e, f, bindings[index]);
}

template <std::size_t... indices>
constexpr auto trampolines_for(std::index_sequence<indices...>) {
  return std::array<decltype(&trampoline<0>), most_functions>{trampoline<indices>...};
}

}  // namespace

Procedure *bind_function(Procedure *caller, Procedure *function) {
  static constexpr auto trampolines = trampolines_for(std::make_index_sequence<most_functions>());
  if (function == nullptr) return nullptr;
  const std::lock_guard lock(mutex);
  for (std::size_t index = 0; index < most_functions; ++index) {
    Bound &binding = bindings[index];
    if (binding.function == nullptr) binding = {caller, function};
    if (binding.caller == caller && binding.function == function) {
      return reinterpret_cast<Procedure *>(trampolines[index]);
    }
  }
  throw std::length_error(
      "a program built for another MPI can use 1024 different functions as callbacks: rebuild it "
      "with Transom's mpicc");
}

}  // namespace transom::foreign
