#include <array>
#include <new>
#include <type_traits>

#include "datatype/constructors.hpp"
#include "datatype/datatype.hpp"
#include "datatype/kernels.hpp"
#include "datatype/signature.hpp"

namespace transom::datatype {

constinit PredefinedSlot predefined_slots[predefined_index_limit];

namespace {

using enum Element;

static_assert(sizeof(long) == 8 && sizeof(long double) == 16 && sizeof(wchar_t) == 4);
constexpr Element plain_char = std::is_signed_v<char> ? int8 : uint8;
constexpr int packed_index = 0x07;

struct Primitive {
  int index;
  const char *name;
  Element element;
  int size;
  int external_size;
};

constexpr Primitive primitives[] = {
    {0x01, "MPI_AINT", int64, 8, 8},
    {0x02, "MPI_COUNT", int64, 8, 8},
    {0x03, "MPI_OFFSET", int64, 8, 8},
    {0x07, "MPI_PACKED", uint8, 1, 1},
    {0x08, "MPI_SHORT", int16, 2, 2},
    {0x09, "MPI_INT", int32, 4, 4},
    {0x0a, "MPI_LONG", int64, 8, 4},
    {0x0b, "MPI_LONG_LONG_INT", int64, 8, 8},
    {0x0c, "MPI_UNSIGNED_SHORT", uint16, 2, 2},
    {0x0d, "MPI_UNSIGNED", uint32, 4, 4},
    {0x0e, "MPI_UNSIGNED_LONG", uint64, 8, 4},
    {0x0f, "MPI_UNSIGNED_LONG_LONG", uint64, 8, 8},
    {0x10, "MPI_FLOAT", float32, 4, 4},
    {0x12, "MPI_C_COMPLEX", complex32, 8, 8},
    {0x13, "MPI_CXX_FLOAT_COMPLEX", complex32, 8, 8},
    {0x14, "MPI_DOUBLE", float64, 8, 8},
    {0x16, "MPI_C_DOUBLE_COMPLEX", complex64, 16, 16},
    {0x17, "MPI_CXX_DOUBLE_COMPLEX", complex64, 16, 16},
    {0x18, "MPI_LOGICAL", logical32, 4, 4},
    {0x19, "MPI_INTEGER", int32, 4, 4},
    {0x1a, "MPI_REAL", float32, 4, 4},
    {0x1b, "MPI_COMPLEX", complex32, 8, 8},
    {0x1c, "MPI_DOUBLE_PRECISION", float64, 8, 8},
    {0x1d, "MPI_DOUBLE_COMPLEX", complex64, 16, 16},
    {0x1e, "MPI_CHARACTER", uint8, 1, 1},
    {0x20, "MPI_LONG_DOUBLE", long_double, 16, 16},
    {0x24, "MPI_C_LONG_DOUBLE_COMPLEX", long_double_complex, 32, 32},
    {0x25, "MPI_CXX_LONG_DOUBLE_COMPLEX", long_double_complex, 32, 32},
    {0x38, "MPI_C_BOOL", logical8, 1, 1},
    {0x39, "MPI_CXX_BOOL", logical8, 1, 1},
    {0x3c, "MPI_WCHAR", uint32, 4, 2},
    {0x40, "MPI_INT8_T", int8, 1, 1},
    {0x41, "MPI_UINT8_T", uint8, 1, 1},
    {0x43, "MPI_CHAR", plain_char, 1, 1},
    {0x44, "MPI_SIGNED_CHAR", int8, 1, 1},
    {0x45, "MPI_UNSIGNED_CHAR", uint8, 1, 1},
    {0x47, "MPI_BYTE", uint8, 1, 1},
    {0x48, "MPI_INT16_T", int16, 2, 2},
    {0x49, "MPI_UINT16_T", uint16, 2, 2},
    {0x4c, "MPIX_BFLOAT16", bfloat16, 2, 2},
    {0x50, "MPI_INT32_T", int32, 4, 4},
    {0x51, "MPI_UINT32_T", uint32, 4, 4},
    {0x58, "MPI_INT64_T", int64, 8, 8},
    {0x59, "MPI_UINT64_T", uint64, 8, 8},
    {0xc0, "MPI_LOGICAL1", logical8, 1, 1},
    {0xc1, "MPI_INTEGER1", int8, 1, 1},
    {0xc8, "MPI_LOGICAL2", logical16, 2, 2},
    {0xc9, "MPI_INTEGER2", int16, 2, 2},
    {0xca, "MPI_REAL2", float16, 2, 2},
    {0xd0, "MPI_LOGICAL4", logical32, 4, 4},
    {0xd1, "MPI_INTEGER4", int32, 4, 4},
    {0xd2, "MPI_REAL4", float32, 4, 4},
    {0xd3, "MPI_COMPLEX4", complex16, 4, 4},
    {0xd8, "MPI_LOGICAL8", logical64, 8, 8},
    {0xd9, "MPI_INTEGER8", int64, 8, 8},
    {0xda, "MPI_REAL8", float64, 8, 8},
    {0xdb, "MPI_COMPLEX8", complex32, 8, 8},
    {0xe0, "MPI_LOGICAL16", logical128, 16, 16},
    {0xe1, "MPI_INTEGER16", int128, 16, 16},
    {0xe2, "MPI_REAL16", float128, 16, 16},
    {0xe3, "MPI_COMPLEX16", complex64, 16, 16},
    {0xeb, "MPI_COMPLEX32", complex128, 32, 32},
};

struct Pair {
  int index;
  const char *name;
  Element element;
  int value;
  int location;
};

constexpr Pair pairs[] = {
    {0x28, "MPI_FLOAT_INT", float_int, 0x10, 0x09},
    {0x29, "MPI_DOUBLE_INT", double_int, 0x14, 0x09},
    {0x2a, "MPI_LONG_INT", long_int, 0x0a, 0x09},
    {0x2b, "MPI_2INT", int_int, 0x09, 0x09},
    {0x2c, "MPI_SHORT_INT", short_int, 0x08, 0x09},
    {0x2d, "MPI_LONG_DOUBLE_INT", long_double_int, 0x20, 0x09},
    {0x30, "MPI_2REAL", float_float, 0x1a, 0x1a},
    {0x31, "MPI_2DOUBLE_PRECISION", double_double, 0x1c, 0x1c},
    {0x32, "MPI_2INTEGER", int_int, 0x19, 0x19},
    {0x33, "MPIX_2INTEGER8", long_long, 0xd9, 0xd9},
};

constinit std::array<const Datatype *, predefined_index_limit> defined{};
/// What makes shared_from_this work. Never destroyed.
constinit DatatypePtr *owners = nullptr;

std::uint16_t operations_of(int index, Element element) {
  unsigned operations = 0;
  for (int number = 0; number < operation_count; ++number) {
    const auto operation = static_cast<Operation>(number);
    if (index == packed_index && operation < Operation::replace) continue;
    if (scalar_kernel(element, operation) != nullptr) operations |= 1U << number;
  }
  return static_cast<std::uint16_t>(operations);
}

/// Never freed, so that copies of the pointer need count no references.
template <class Value>
void make_permanent(std::shared_ptr<const Value> &pointer) {
  static auto *kept = new std::vector<std::shared_ptr<const Value>>;
  pointer = {std::shared_ptr<void>(), kept->emplace_back(std::move(pointer)).get()};
}

void define(int index, const char *name, Element element, TypeMap map) {
  const bool is_comparable = index != packed_index && (is_integer(element) || is_logical(element));
  make_permanent(map.data.layout);
  make_permanent(map.signature);
  auto *type = new (&predefined_slots[index].type)
      Datatype(std::move(map), {name, element, operations_of(index, element), is_comparable});
  defined[index] = type;
  owners[index] = std::shared_ptr<Datatype>(type, [](Datatype *) {});
}

// The priority puts it before any static object that might hold a Buffer.
[[gnu::constructor(101)]] void define_all() {
  owners = new DatatypePtr[predefined_index_limit];
  for (const Primitive &row : primitives) {
    TypeMap map;
    map.data.layout = run_of(row.size);
    map.signature = std::make_shared<Signature>(row.element, row.size, row.external_size);
    map.alignment = is_complex(row.element) ? row.size / 2 : row.size;
    define(row.index, row.name, row.element, std::move(map));
  }
  for (const Pair &row : pairs) {
    const Datatype &value = *defined[row.value];
    const Datatype &location = *defined[row.location];
    Composer composer;
    composer.add(0, 1, value);
    composer.add(std::max(value.size(), location.size()), 1, location);
    TypeMap map = composer.finish()->map();
    define(row.index, row.name, row.element, std::move(map));
  }
}

}  // namespace

const Datatype *predefined_at(int index) {
  return index >= 0 && index < predefined_index_limit ? defined[index] : nullptr;
}

}  // namespace transom::datatype
