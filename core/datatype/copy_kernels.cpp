#include "datatype/copy_kernels.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <limits>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include "datatype/instruction_set.hpp"

namespace transom::datatype {
namespace {

constexpr std::int64_t cache_line = 64;
// Past this, a call of the C library's memmove for each block costs nothing in proportion.
constexpr std::int64_t longest_inline_block = 1024;

template <int Bytes>
[[gnu::always_inline]] inline void copy_exactly(std::byte *to, const std::byte *from) {
  typedef char Chunk [[gnu::vector_size(Bytes), gnu::aligned(1), gnu::may_alias]];
  *reinterpret_cast<Chunk *>(to) = *reinterpret_cast<const Chunk *>(from);
}

/// Any length from Bytes to twice that.
template <int Bytes>
[[gnu::always_inline]] inline void copy_both_ends(std::byte *to, const std::byte *from,
                                                  std::int64_t length) {
  copy_exactly<Bytes>(to, from);
  copy_exactly<Bytes>(to + length - Bytes, from + length - Bytes);
}

/// Blocks of at least Bytes, and less than twice that.
template <int Bytes>
[[gnu::always_inline]] inline void copy_short_blocks(const Places &to, const Places &from,
                                                     std::int64_t count, std::int64_t length) {
  if (length == Bytes) {
    for_each_pair(to, from, count, [](std::byte *target, const std::byte *source) {
      copy_exactly<Bytes>(target, source);
    });
  } else if constexpr (Bytes > 1) {
    for_each_pair(to, from, count, [length](std::byte *target, const std::byte *source) {
      copy_both_ends<Bytes>(target, source, length);
    });
  }
}

/// Blocks of 32 bytes and more.
struct LongBlocks {
  template <int Width>
  [[gnu::always_inline]] static void run(const Places &to, const Places &from, std::int64_t count,
                                         std::int64_t length) {
    if constexpr (Width > 32) {
      if (length < Width) return run<32>(to, from, count, length);
    }
    const Places targets = to;
    const Places sources = from;
    const std::int64_t last = length - Width;
    for (std::int64_t index = 0; index < count; ++index) {
      std::byte *target = targets[index];
      const std::byte *source = sources[index];
      std::int64_t at = 0;
      for (; at + Width < last; at += 2 * Width) {
        copy_exactly<Width>(target + at, source + at);
        copy_exactly<Width>(target + at + Width, source + at + Width);
      }
      if (at < last) copy_exactly<Width>(target + at, source + at);
      copy_exactly<Width>(target + last, source + last);
    }
  }
};

using LongBlockClones =
    Clones<LongBlocks, const Places &, const Places &, std::int64_t, std::int64_t>;
constinit auto copy_long_blocks = &LongBlockClones::base;

constinit std::int64_t shortest_streamed_run = std::numeric_limits<std::int64_t>::max();

/// The two do not overlap.
void stream(std::byte *to, const std::byte *from, std::int64_t bytes) {
  std::int64_t at = 0;
#if defined(__x86_64__)
  at = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % cache_line);
  std::memcpy(to, from, at);
  for (; at + cache_line <= bytes; at += cache_line) {
    const auto *source = reinterpret_cast<const __m128i *>(from + at);
    auto *target = reinterpret_cast<__m128i *>(to + at);
#pragma GCC unroll 4
    for (int part = 0; part < 4; ++part)
      _mm_stream_si128(target + part, _mm_loadu_si128(source + part));
  }
  // Streaming stores are not ordered with the release store that will announce them.
  _mm_sfence();
#endif
  std::memcpy(to + at, from + at, bytes - at);
}

[[gnu::constructor]] void adapt_to_processor() {
  choose_copy_kernels(best_instruction_set());
#if defined(_SC_LEVEL3_CACHE_SIZE)
  // From here on, the source and the target cannot both stay in the last cache.
  const std::int64_t cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
  if (cache > 0) shortest_streamed_run = std::clamp<std::int64_t>(cache / 2, 4 << 20, 24 << 20);
#endif
}

}  // namespace

void choose_copy_kernels(InstructionSet set) { copy_long_blocks = LongBlockClones::choose(set); }

void copy_blocks(const Places &to, const Places &from, std::int64_t count, std::int64_t length) {
  if (length < 8) {
    if (length >= 4) return copy_short_blocks<4>(to, from, count, length);
    if (length >= 2) return copy_short_blocks<2>(to, from, count, length);
    return copy_short_blocks<1>(to, from, count, length);
  }
  if (length < 16) return copy_short_blocks<8>(to, from, count, length);
  if (length < 32) return copy_short_blocks<16>(to, from, count, length);
  if (length <= longest_inline_block) return copy_long_blocks(to, from, count, length);
  for (std::int64_t index = 0; index < count; ++index) copy_run(to[index], from[index], length);
}

void copy_ragged_blocks(const Places &to, const Places &from, std::int64_t count,
                        const std::int64_t *starts) {
  for_each_pair(to, from, count, [&starts](std::byte *target, const std::byte *source) {
    const std::int64_t length = starts[1] - starts[0];
    ++starts;
    if (length > 32) {
      if (length > 64) return copy_run(target, source, length);
      copy_both_ends<16>(target, source, 32);
      copy_both_ends<16>(target + length - 32, source + length - 32, 32);
    } else if (length > 16) {
      copy_both_ends<16>(target, source, length);
    } else if (length >= 8) {
      copy_both_ends<8>(target, source, length);
    } else if (length >= 4) {
      copy_both_ends<4>(target, source, length);
    } else {
      copy_both_ends<1>(target, source, length);
      target[length / 2] = source[length / 2];
    }
  });
}

void copy_run(std::byte *to, const std::byte *from, std::int64_t bytes) {
  if (bytes >= shortest_streamed_run && (to + bytes <= from || from + bytes <= to)) [[unlikely]] {
    stream(to, from, bytes);
  } else {
    std::memmove(to, from, bytes);
  }
}

}  // namespace transom::datatype
