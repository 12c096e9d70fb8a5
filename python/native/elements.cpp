#include "elements.hpp"

namespace transom::python {
namespace {

std::array<Element, 256> index_by_code(std::initializer_list<Element> rows) {
  std::array<Element, 256> table{};
  for (const Element &row : rows) table[row.code] = row;
  if (!is_transom()) table[bfloat16_code].datatype = nullptr;
  return table;
}

// Signs are not told apart, and a complex number counts as two real ones.
char family_code(const Element &element) {
  if (element.size <= 1 || element.kind == 'f') return element.size <= 1 ? '\0' : element.code;
  return element.kind == 'c' ? code_of('f', element.size / 2) : code_of('i', element.size);
}

// The standard ABI's predefined datatypes differ in their last byte.
std::array<char, 256> list_families() {
  std::array<char, 256> codes{};
  const auto add = [&](MPI_Datatype datatype, char code) {
    codes[std::uintptr_t(datatype) & 0xff] = family_code(element_of(code));
  };
  for (const Element &element : known_elements)
    add(element.datatype, element.datatype ? element.code : 0);
  for (auto *type : {MPI_INT16_T, MPI_UINT16_T}) add(type, 'h');
  for (auto *type : {MPI_INT32_T, MPI_UINT32_T}) add(type, 'i');
  for (auto *type : {MPI_INT64_T, MPI_UINT64_T, MPI_AINT, MPI_COUNT, MPI_OFFSET}) add(type, 'l');
  return codes;
}

}  // namespace

const std::array<Element, 256> known_elements = index_by_code({
    {'?', 'b', 1, MPI_C_BOOL},
    {'b', 'i', 1, MPI_SIGNED_CHAR},
    {'h', 'i', sizeof(short), MPI_SHORT},
    {'i', 'i', sizeof(int), MPI_INT},
    {'l', 'i', sizeof(long), MPI_LONG},
    {'q', 'i', sizeof(long long), MPI_LONG_LONG},
    {'B', 'u', 1, MPI_UNSIGNED_CHAR},
    {'H', 'u', sizeof(short), MPI_UNSIGNED_SHORT},
    {'I', 'u', sizeof(int), MPI_UNSIGNED},
    {'L', 'u', sizeof(long), MPI_UNSIGNED_LONG},
    {'Q', 'u', sizeof(long long), MPI_UNSIGNED_LONG_LONG},
    {'e', 'f', 2, MPI_REAL2},
    {bfloat16_code, 'f', 2, MPIX_BFLOAT16},
    {'f', 'f', sizeof(float), MPI_FLOAT},
    {'d', 'f', sizeof(double), MPI_DOUBLE},
    {'g', 'f', sizeof(long double), MPI_LONG_DOUBLE},
    {'F', 'c', 2 * sizeof(float), MPI_C_FLOAT_COMPLEX},
    {'D', 'c', 2 * sizeof(double), MPI_C_DOUBLE_COMPLEX},
    {'G', 'c', 2 * sizeof(long double), MPI_C_LONG_DOUBLE_COMPLEX},
});

char code_of(char kind, std::int64_t size) {
  for (const char code : std::string_view("?bhilBHILefdgFDG")) {
    if (element_of(code).kind == kind && element_of(code).size == size) return code;
  }
  return 0;
}

char code_of_format(std::string_view format, std::int64_t item_size) {
  if (format.find_first_of(PY_LITTLE_ENDIAN ? "@=<" : "@=>") == 0) format.remove_prefix(1);
  if (format.size() == 2 && format[0] == 'Z') return code_of('c', item_size);
  if (format == "n") return code_of('i', item_size);
  if (format == "N" || format == "P") return code_of('u', item_size);
  if (format.size() != 1) return 0;
  const Element &element = element_of(format[0]);
  return element.size == item_size ? format[0] : code_of(element.kind, item_size);
}

bool misreads(MPI_Datatype datatype, char code) {
  static const auto codes = list_families();
  const auto claimed = std::uintptr_t(datatype), held = std::uintptr_t(element_of(code).datatype);
  if (claimed >> 8 != std::uintptr_t(MPI_DATATYPE_NULL) >> 8) return false;
  const char first = codes[claimed & 0xff], second = codes[held & 0xff];
  return first != 0 && second != 0 && first != second;
}

}  // namespace transom::python
