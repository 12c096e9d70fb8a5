#pragma once

#include <cstdint>

// With --check, the linker redirects the program's calls of each function X to __wrap_X, if a file
// of this folder names that. So other libraries' own locks stay out of the checker.
namespace transom::checker {

/// Any argument or result that fits a register. A function that is called with more arguments than
/// it takes ignores them, so one signature serves to pass on calls of many kinds.
using Word = std::uintptr_t;
using AnyFunction = Word(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

/// The program's own definition, or else libgomp's, which the linker may have dropped as unused.
AnyFunction *find_wrapped(const char *wrapper_name);

}  // namespace transom::checker

#define TRANSOM_EXPORT extern "C" [[gnu::visibility("default")]]

/// Defines a wrapper that returns an expression. There `pass_on()` calls the real function with
/// the arguments `first`, `second` and so on.
#define TRANSOM_WRAPPER(name, ...)                                                               \
  TRANSOM_EXPORT Word name(Word first, Word second, Word a3, Word a4, Word a5, Word a6, Word a7, \
                           Word a8, Word a9, Word a10, Word a11) {                               \
    static AnyFunction *const real = find_wrapped(#name);                                        \
    const auto pass_on = [&] {                                                                   \
      return real(first, second, a3, a4, a5, a6, a7, a8, a9, a10, a11);                          \
    };                                                                                           \
    return __VA_ARGS__;                                                                          \
  }
