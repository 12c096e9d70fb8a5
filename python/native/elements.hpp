#pragma once

#include <array>
#include <cstdint>

#include "errors.hpp"

namespace transom::python {

// A kind of number that both a buffer and a predefined datatype can describe.
struct Element {
  char code;          // as in NumPy and the struct module
  char kind;          // as in NumPy: b, i, u, f or c
  std::uint8_t size;  // 0 for a code that is not a number's
  MPI_Datatype datatype;
};

// NumPy has no code for it.
inline constexpr char bfloat16_code = 'y';

extern const std::array<Element, 256> known_elements;

inline const Element &element_of(char code) {
  return known_elements[static_cast<unsigned char>(code)];
}

// These give 0 if there is no such number.
char code_of(char kind, std::int64_t size);
char code_of_format(std::string_view format, std::int64_t item_size);

// Whether the datatype is predefined, and would read the buffer's numbers as other numbers.
bool misreads(MPI_Datatype datatype, char code);

}  // namespace transom::python
