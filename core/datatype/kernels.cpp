#include "datatype/kernels.hpp"

#include <algorithm>
#include <type_traits>

#include "datatype/arithmetic.hpp"
#include "datatype/instruction_set.hpp"
#include "datatype/places.hpp"

namespace transom::datatype {
namespace {

using enum Operation;

template <class T>
constexpr bool is_located = requires(T pair) {
  pair.location;
};

template <class T>
constexpr bool has_padding = requires(T pair) {
  requires sizeof pair.value != sizeof pair.location;
};

template <class T>
constexpr bool fits_vectors = (std::is_integral_v<T> && sizeof(T) <= 8) ||
                              std::is_same_v<T, float> || std::is_same_v<T, double>;

/// Neither address need be aligned, and they may be equal. The padding of a pair is not touched.
template <class T, Operation operation>
[[gnu::always_inline]] inline void combine_at(std::byte *to, const std::byte *from) {
  T target;
  T source;
  if constexpr (is_located<T>) {
    constexpr std::size_t second = offsetof(T, location);
    std::memcpy(&target.value, to, sizeof target.value);
    std::memcpy(&target.location, to + second, sizeof target.location);
    std::memcpy(&source.value, from, sizeof source.value);
    std::memcpy(&source.location, from + second, sizeof source.location);
    if (!displaces<operation>(source, target)) return;
    std::memcpy(to, &source.value, sizeof source.value);
    std::memcpy(to + second, &source.location, sizeof source.location);
  } else {
    std::memcpy(&target, to, sizeof target);
    std::memcpy(&source, from, sizeof source);
    combine<operation>(target, source);
    std::memcpy(to, &target, sizeof target);
  }
}

template <class T, Operation operation>
struct Kernels {
  static constexpr std::int64_t size = sizeof(T);

  static void scalar(std::byte *to, const std::byte *from) { combine_at<T, operation>(to, from); }

  [[gnu::noinline]] static void scattered(const Places &to, const Places &from,
                                          std::int64_t count) {
    for_each_pair(to, from, count, [](std::byte *target, const std::byte *source) {
      combine_at<T, operation>(target, source);
    });
  }

  /// Short blocks go column by column, which spares each block the branches on its length.
  [[gnu::noinline]] static void by_columns(const Places &to, const Places &from, std::int64_t count,
                                           std::int64_t length) {
    for (std::int64_t first = 0; first < count; first += rows_per_pass) {
      const std::int64_t rows = std::min(rows_per_pass, count - first);
      const Places targets = to.from(first);
      const Places sources = from.from(first);
      std::int64_t at = 0;
      for (; at + 16 <= length; at += 16) {
        for_each_pair(
            targets.shifted(at), sources.shifted(at), rows,
            [](std::byte *target, const std::byte *source) { combine_vector<16>(target, source); });
      }
      for (; at < length; at += size) scattered(targets.shifted(at), sources.shifted(at), rows);
    }
  }

  template <int Width>
  [[gnu::always_inline]] static void combine_vector(std::byte *&to, const std::byte *&from) {
    typedef T Vector [[gnu::vector_size(Width)]];
    combine_at<Vector, operation>(to, from);
    to += Width;
    from += Width;
  }

  /// Less than twice Width bytes, in vectors of halving width.
  template <int Width>
  [[gnu::always_inline]] static void run_tail(std::byte *to, const std::byte *from,
                                              std::int64_t bytes) {
    if constexpr (Width >= 16) {
      if ((bytes & Width) != 0) combine_vector<Width>(to, from);
      run_tail<Width / 2>(to, from, bytes);
    } else if constexpr (sizeof(T) == 8) {
      if ((bytes & 8) != 0) combine_at<T, operation>(to, from);
    } else {
      for (std::int64_t at = 0; at < (bytes & 15); at += sizeof(T)) {
        combine_at<T, operation>(to + at, from + at);
      }
    }
  }

  template <int Width>
  [[gnu::always_inline]] static void run_bytes(std::byte *to, const std::byte *from,
                                               std::int64_t bytes) {
    if constexpr (fits_vectors<T>) {
      for (const std::byte *end = to + (bytes & -(2 * Width)); to != end;) {
        combine_vector<Width>(to, from);
        combine_vector<Width>(to, from);
      }
      run_tail<Width>(to, from, bytes);
    } else {
      for (std::int64_t at = 0; at < bytes; at += size)
        combine_at<T, operation>(to + at, from + at);
    }
  }

  /// The DenseKernel.
  template <int Width>
  [[gnu::always_inline]] static void run(std::byte *to, const std::byte *from, std::int64_t count) {
    run_bytes<Width>(to, from, count * size);
  }

  /// The BlockKernel.
  template <int Width>
  [[gnu::always_inline]] static void run(const Places &to, const Places &from, std::int64_t count,
                                         std::int64_t length, const std::int64_t *starts) {
    if constexpr (fits_vectors<T>) {
      if (length == size) return scattered(to, from, count);
      if (starts == nullptr && length < 64 && count >= 8)
        return by_columns(to, from, count, length);
    }
    const Places targets = to;
    const Places sources = from;
    for (std::int64_t index = 0; index < count; ++index) {
      if (starts != nullptr) length = starts[index + 1] - starts[index];
      run_bytes<Width>(targets[index], sources[index], length);
    }
  }
};

template <Element real>
void sum_both_parts(std::byte *to, const std::byte *from, std::int64_t count) {
  dense_kernel(real, Operation::sum)(to, from, 2 * count);
}

template <std::size_t Bytes>
void replace_all(std::byte *to, const std::byte *from, std::int64_t count) {
  std::memmove(to, from, count * Bytes);
}

void keep_one(std::byte *, const std::byte *) {}
void keep_all(std::byte *, const std::byte *, std::int64_t) {}

/// Which operations each element has, and with which kernels.
class Tables {
 public:
  constexpr explicit Tables(InstructionSet set);

  decltype(dense_kernels) dense{};
  std::remove_const_t<decltype(scalar_kernels)> scalar{};
  decltype(block_kernels) blocks{};

 private:
  template <class Enum>
  static constexpr int at(Enum value) {
    return static_cast<int>(value);
  }

  template <class T, Operation operation>
  constexpr void add_one(Element element) {
    using Set = Kernels<T, operation>;
    scalar[at(element)][at(operation)] = Set::scalar;
    using Dense = Clones<Set, std::byte *, const std::byte *, std::int64_t>;
    using Blocks = Clones<Set, const Places &, const Places &, std::int64_t, std::int64_t,
                          const std::int64_t *>;
    if constexpr (fits_vectors<T>) {
      dense[at(element)][at(operation)] = Dense::choose(set_);
      blocks[at(element)][at(operation)] = Blocks::choose(set_);
    } else {
      dense[at(element)][at(operation)] = Dense::base;
      if constexpr (operation != replace && !has_padding<T>) {
        blocks[at(element)][at(operation)] = Blocks::base;
      }
    }
  }

  template <class T, Operation... operations>
  constexpr void add(Element element) {
    (add_one<T, operations>(element), ...);
    if constexpr (is_located<T>) {
      add_one<T, replace>(element);
    } else {
      scalar[at(element)][at(replace)] = Kernels<Opaque<sizeof(T)>, replace>::scalar;
      dense[at(element)][at(replace)] = replace_all<sizeof(T)>;
    }
    scalar[at(element)][at(no_op)] = keep_one;
    dense[at(element)][at(no_op)] = keep_all;
  }

  template <class Ordered, class Unsigned>
  constexpr void add_ordered(Element element) {
    add<Ordered, min, max>(element);
    add<Unsigned, sum, product, bit_and, bit_or, bit_xor, logical_and, logical_or, logical_xor>(
        element);
  }

  template <class Signed, class Unsigned>
  constexpr void add_signed(Element integer, Element logical) {
    add_ordered<Signed, Unsigned>(integer);
    add<Unsigned, logical_and, logical_or, logical_xor>(logical);
  }

  template <class Signed, class Unsigned>
  constexpr void add_integer(Element with_sign, Element without_sign, Element logical) {
    add_signed<Signed, Unsigned>(with_sign, logical);
    add_ordered<Unsigned, Unsigned>(without_sign);
  }

  template <class Real, Element real>
  constexpr void add_real(Element complex) {
    if constexpr (std::is_class_v<Real>) {
      add<Real>(real);
      add<Opaque<2 * sizeof(Real)>>(complex);
    } else {
      add<Real, sum, product, min, max>(real);
      add<Complex<Real>, product>(complex);
      scalar[at(complex)][at(sum)] = Kernels<Complex<Real>, sum>::scalar;
      dense[at(complex)][at(sum)] = sum_both_parts<real>;
      blocks[at(complex)][at(sum)] = blocks[at(real)][at(sum)];
    }
  }

  template <class Value, class Location>
  constexpr void add_pair(Element element) {
    add<Located<Value, Location>, min_location, max_location>(element);
  }

  InstructionSet set_;
};

constexpr Tables::Tables(InstructionSet set) : set_(set) {
  using enum Element;
  add_integer<std::int8_t, std::uint8_t>(int8, uint8, logical8);
  add_integer<std::int16_t, std::uint16_t>(int16, uint16, logical16);
  add_integer<std::int32_t, std::uint32_t>(int32, uint32, logical32);
  add_integer<std::int64_t, std::uint64_t>(int64, uint64, logical64);
  add_signed<__int128_t, __uint128_t>(int128, logical128);
  add_real<Half, float16>(complex16);
  add<BFloat16, sum, product, min, max>(bfloat16);
  add_real<float, float32>(complex32);
  add_real<double, float64>(complex64);
  add_real<long double, long_double>(long_double_complex);
  add_real<Quad, float128>(complex128);
  add_pair<float, int>(float_int);
  add_pair<double, int>(double_int);
  add_pair<long, int>(long_int);
  add_pair<int, int>(int_int);
  add_pair<short, int>(short_int);
  add_pair<long double, int>(long_double_int);
  add_pair<float, float>(float_float);
  add_pair<double, double>(double_double);
  add_pair<long, long>(long_long);
}

constexpr Tables base_tables(InstructionSet::base);

[[gnu::constructor]] void adapt_to_processor() { choose_reduction_kernels(best_instruction_set()); }

}  // namespace

constinit decltype(dense_kernels) dense_kernels = base_tables.dense;
constinit decltype(scalar_kernels) scalar_kernels = base_tables.scalar;
constinit decltype(block_kernels) block_kernels = base_tables.blocks;

void choose_reduction_kernels(InstructionSet set) {
  const Tables tables(set);
  dense_kernels = tables.dense;
  block_kernels = tables.blocks;
}

}  // namespace transom::datatype
