#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>

#include "api/abi.hpp"
#include "c/info/info_object.hpp"

namespace transom::shim {
namespace {

/// The sizes are those of the predefined Fortran datatypes, which never change.
InfoObject fortran_sizes() {
  InfoObject info;
  info.set("mpi_logical_size", "4");
  info.set("mpi_integer_size", "4");
  info.set("mpi_real_size", "4");
  info.set("mpi_double_precision_size", "8");
  return info;
}

constexpr std::array optional_fortran_types{
    "logical1", "logical2", "logical4",  "logical8",  "logical16",     "integer1", "integer2",
    "integer4", "integer8", "integer16", "real2",     "real4",         "real8",    "real16",
    "complex4", "complex8", "complex16", "complex32", "double_complex"};

constexpr int largest_logical = 16;

struct Booleans {
  using Bytes = std::array<unsigned char, largest_logical>;
  /// Until the program says otherwise, true is 1, as gfortran and flang have it.
  Bytes true_bytes{1};
  Bytes false_bytes{};
  bool was_set = false;
};

static_assert(std::endian::native == std::endian::little);

std::mutex booleans_mutex;
/// One for each size: 1, 2, 4, 8 and 16 bytes.
std::array<Booleans, std::bit_width(unsigned{largest_logical})> booleans;
std::atomic<bool> fortran_info_was_set{false};

Booleans &booleans_of_size(int size) {
  if (size < 1 || size > largest_logical || !std::has_single_bit(static_cast<unsigned>(size))) {
    fail(ErrorClass::argument, "logical_size is ", size, ", but must be 1, 2, 4, 8 or 16");
  }
  return booleans.at(std::countr_zero(static_cast<unsigned>(size)));
}

}  // namespace

void abi_get_version(int *abi_major, int *abi_minor) {
  *abi_major = MPI_ABI_VERSION;
  *abi_minor = MPI_ABI_SUBVERSION;
}

void abi_get_info(MPI_Info *info) {
  InfoObject sizes;
  sizes.set("mpi_aint_size", text(sizeof(MPI_Aint)));
  sizes.set("mpi_count_size", text(sizeof(MPI_Count)));
  sizes.set("mpi_offset_size", text(sizeof(MPI_Offset)));
  *info = publish_info(std::move(sizes));
}

void abi_get_fortran_info(MPI_Info *info) {
  InfoObject properties = fortran_sizes();
  for (const char *type : optional_fortran_types) {
    properties.set(text("mpi_", type, "_supported"), "true");
  }
  *info = publish_info(std::move(properties));
}

void abi_set_fortran_info(const InfoObject &info) {
  for (const auto &[key, size] : fortran_sizes().entries) {
    const auto given = info.get(key);
    if (given && normalised(*given) != size) {
      fail(ErrorClass::abi, key, " is '", *given, "', but Transom's is fixed at ", size);
    }
  }
  if (fortran_info_was_set.exchange(true)) {
    fail(ErrorClass::abi, "the properties of Fortran were already set");
  }
}

void abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false,
                              int *is_set) {
  const std::lock_guard guard(booleans_mutex);
  const Booleans &known = booleans_of_size(logical_size);
  std::memcpy(logical_true, known.true_bytes.data(), logical_size);
  std::memcpy(logical_false, known.false_bytes.data(), logical_size);
  *is_set = 1;
}

void abi_set_fortran_booleans(int logical_size, void *logical_true, void *logical_false) {
  require_pointer(logical_true, "logical_true");
  require_pointer(logical_false, "logical_false");
  const std::lock_guard guard(booleans_mutex);
  Booleans &known = booleans_of_size(logical_size);
  if (known.was_set) {
    fail(ErrorClass::abi, "the values of a ", logical_size, "-byte LOGICAL were already set");
  }
  std::memcpy(known.true_bytes.data(), logical_true, logical_size);
  std::memcpy(known.false_bytes.data(), logical_false, logical_size);
  known.was_set = true;
}

}  // namespace transom::shim
