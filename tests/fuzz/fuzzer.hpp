#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

#include "base/error.hpp"

/// Each fuzzer defines it. An Error is the right answer to bad input; anything else is a fault.
void try_input(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

template <class Step>
void ignoring_errors(Step step) {
  try {
    step();
  } catch (const transom::Error &) {
  }
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  ignoring_errors([&] { try_input({data, size}); });
  return 0;
}
