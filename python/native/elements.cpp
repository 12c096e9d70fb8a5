#include "elements.hpp"

#include <string_view>

namespace transom::python {
namespace {

// The standard ABI gives every predefined datatype a handle in this range.
constexpr std::uintptr_t first_predefined = 0x200;
constexpr std::uintptr_t predefined_count = 0x100;

std::uintptr_t index_of(MPI_Datatype datatype) {
  return reinterpret_cast<std::uintptr_t>(datatype) - first_predefined;
}

std::array<Element, 256> list_elements() {
  std::array<Element, 256> table{};
  table['?'] = {MPI_C_BOOL, 1, 'b'};
  table['b'] = {MPI_SIGNED_CHAR, 1, 'i'};
  table['h'] = {MPI_SHORT, sizeof(short), 'i'};
  table['i'] = {MPI_INT, sizeof(int), 'i'};
  table['l'] = {MPI_LONG, sizeof(long), 'i'};
  table['q'] = {MPI_LONG_LONG, sizeof(long long), 'i'};
  table['B'] = {MPI_UNSIGNED_CHAR, 1, 'u'};
  table['H'] = {MPI_UNSIGNED_SHORT, sizeof(short), 'u'};
  table['I'] = {MPI_UNSIGNED, sizeof(int), 'u'};
  table['L'] = {MPI_UNSIGNED_LONG, sizeof(long), 'u'};
  table['Q'] = {MPI_UNSIGNED_LONG_LONG, sizeof(long long), 'u'};
  table['e'] = {nullptr, 2, 'f'};
  table['f'] = {MPI_FLOAT, sizeof(float), 'f'};
  table['d'] = {MPI_DOUBLE, sizeof(double), 'f'};
  table['g'] = {MPI_LONG_DOUBLE, sizeof(long double), 'f'};
  table['F'] = {MPI_C_FLOAT_COMPLEX, 2 * sizeof(float), 'c'};
  table['D'] = {MPI_C_DOUBLE_COMPLEX, 2 * sizeof(double), 'c'};
  table['G'] = {MPI_C_LONG_DOUBLE_COMPLEX, 2 * sizeof(long double), 'c'};
  return table;
}

// Signs are not told apart, and a complex number counts as two real ones.
char family_code(char code) {
  const Element &element = element_of(code);
  if (element.size <= 1) return 0;
  if (element.kind == 'c') return code_of('f', element.size / 2);
  return code_of(element.kind == 'f' ? 'f' : 'i', element.size);
}

struct Families {
  std::array<char, 256> of_code{};
  std::array<char, predefined_count> of_datatype{};

  Families() {
    for (const char code : std::string_view("hilqHILQefdgFDG")) {
      of_code[code] = family_code(code);
      if (element_of(code).datatype != nullptr) add(element_of(code).datatype, code);
    }
    for (auto *type : {MPI_INT16_T, MPI_UINT16_T}) add(type, 'h');
    for (auto *type : {MPI_INT32_T, MPI_UINT32_T}) add(type, 'i');
    for (auto *type : {MPI_INT64_T, MPI_UINT64_T, MPI_AINT, MPI_COUNT, MPI_OFFSET}) add(type, 'q');
  }
  void add(MPI_Datatype datatype, char code) {
    of_datatype[index_of(datatype)] = family_code(code);
  }
};

}  // namespace

const std::array<Element, 256> elements = list_elements();

char code_of(char kind, std::int64_t size) {
  for (const char code : std::string_view("?bhilBHILefdgFDG")) {
    if (element_of(code).kind == kind && element_of(code).size == size) return code;
  }
  return 0;
}

char code_of_format(const char *format, std::int64_t item_size) {
  std::string_view text = format;
  if (text.find_first_of(PY_LITTLE_ENDIAN ? "@=<" : "@=>") == 0) text.remove_prefix(1);
  if (text.size() == 2 && text[0] == 'Z') return code_of('c', item_size);
  if (text == "n") return code_of('i', item_size);
  if (text == "N" || text == "P") return code_of('u', item_size);
  if (text.size() != 1) return 0;
  const Element &element = element_of(text[0]);
  return element.size == item_size ? text[0] : code_of(element.kind, item_size);
}

Extents extents_of(MPI_Datatype datatype) {
  static std::array<Extents, predefined_count> known{};
  const std::uintptr_t index = index_of(datatype);
  if (index < predefined_count && known[index].extent != 0) return known[index];
  Extents extents{};
  MPI_Count lower_bound = 0;
  check(MPI_Type_get_extent_c(datatype, &lower_bound, &extents.extent));
  check(MPI_Type_get_true_extent_c(datatype, &extents.true_lower_bound, &extents.true_extent));
  if (index < predefined_count) known[index] = extents;
  return extents;
}

bool misreads(MPI_Datatype datatype, char code) {
  static const Families families;
  if (index_of(datatype) >= predefined_count) return false;
  const char claimed = families.of_datatype[index_of(datatype)];
  const char held = families.of_code[static_cast<unsigned char>(code)];
  return claimed != 0 && held != 0 && claimed != held;
}

}  // namespace transom::python
