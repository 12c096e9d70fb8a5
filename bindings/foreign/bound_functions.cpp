#include "foreign/bound_functions.hpp"

#include <cstring>
#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

namespace transom::foreign {
namespace {

constexpr std::size_t most_functions = 1024;

struct Bound {
  Caller *caller;
  Procedure *function;
};

std::mutex mutex;
/// An entry is written once, before its trampoline is handed out.
std::array<Bound, most_functions> bindings;

[[gnu::noinline]] void call_bound(void *a, void *b, void *c, void *d, std::size_t index) {
  bindings[index].caller(bindings[index].function, a, b, c, d);
}

template <std::size_t index>
void trampoline(void *a, void *b, void *c, void *d) {
  call_bound(a, b, c, d, index);
}

template <std::size_t... indices>
constexpr auto trampolines_for(std::index_sequence<indices...>) {
  return std::array<void (*)(void *, void *, void *, void *), most_functions>{
      trampoline<indices>...};
}

struct ByBytes {
  bool operator()(const Callbacks &a, const Callbacks &b) const {
    return std::memcmp(&a, &b, sizeof a) < 0;
  }
};

}  // namespace

Procedure *bind_function(Caller *caller, Procedure *function) {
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
      "a program built for another MPI can use 1024 different functions as reductions and error "
      "handlers: rebuild it with Transom's mpicc");
}

Callbacks *kept(const Callbacks &callbacks) {
  // Never destroyed, since a program may call MPI from its own exit handlers.
  static auto &states = *new std::set<Callbacks, ByBytes>;
  const std::lock_guard lock(mutex);
  return const_cast<Callbacks *>(&*states.insert(callbacks).first);
}

}  // namespace transom::foreign
