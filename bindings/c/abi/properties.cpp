#include <array>
#include <atomic>
#include <bit>
#include <cstring>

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

/// The logical operations take zero for false and give 1 for true, as gfortran and flang do.
constexpr std::array<unsigned char, largest_logical> true_bytes{1};
constexpr std::array<unsigned char, largest_logical> false_bytes{};
static_assert(std::endian::native == std::endian::little);

/// The sizes 1, 2, 4, 8 and 16 are a bit each.
std::atomic<int> sizes_with_set_booleans{0};
std::atomic<bool> fortran_info_was_set{false};

void require_logical_size(int size) {
  if (size < 1 || size > largest_logical || !std::has_single_bit(static_cast<unsigned>(size))) {
    fail(ErrorClass::argument, "logical_size is ", size, ", but must be 1, 2, 4, 8 or 16");
  }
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
  require_logical_size(logical_size);
  std::memcpy(logical_true, true_bytes.data(), logical_size);
  std::memcpy(logical_false, false_bytes.data(), logical_size);
  *is_set = 1;
}

void abi_set_fortran_booleans(int logical_size, void *logical_true, void *logical_false) {
  require_pointer(logical_true, "logical_true");
  require_pointer(logical_false, "logical_false");
  require_logical_size(logical_size);
  if (std::memcmp(logical_true, true_bytes.data(), logical_size) != 0 ||
      std::memcmp(logical_false, false_bytes.data(), logical_size) != 0) {
    fail(ErrorClass::abi, "Transom's logical operations are fixed at 1 for true and 0 for false");
  }
  if ((sizes_with_set_booleans.fetch_or(logical_size) & logical_size) != 0) {
    fail(ErrorClass::abi, "the values of a ", logical_size, "-byte LOGICAL were already set");
  }
}

}  // namespace transom::shim
