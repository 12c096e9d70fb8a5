#pragma once

#include <cstddef>

namespace transom::datatype {

/// The kernels are built for each of these, and the best that the processor has is chosen at load.
enum class InstructionSet { base, avx2, avx512 };

inline InstructionSet best_instruction_set() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2")) return InstructionSet::avx2;
#endif
  return InstructionSet::base;
}

/// Kernel::run<width>, compiled for each instruction set with the width of its vectors in bytes.
template <class Kernel, class... Arguments>
struct Clones {
  static void base(Arguments... arguments) { Kernel::template run<16>(arguments...); }

#if defined(__x86_64__)
  [[gnu::target("avx2")]] static void avx2(Arguments... arguments) {
    Kernel::template run<32>(arguments...);
  }
  [[gnu::target("avx512bw,avx512dq,avx512vl")]] static void avx512(Arguments... arguments) {
    Kernel::template run<64>(arguments...);
  }
  static constexpr auto choose(InstructionSet set) {
    return set == InstructionSet::avx512 ? avx512 : set == InstructionSet::avx2 ? avx2 : base;
  }
#else
  static constexpr auto choose(InstructionSet) { return base; }
#endif
};

/// Tests call these to reach the kernels of lesser processors. No transfer may be running.
void choose_copy_kernels(InstructionSet set);
void choose_reduction_kernels(InstructionSet set);

}  // namespace transom::datatype
