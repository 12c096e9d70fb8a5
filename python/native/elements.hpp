#pragma once

#include <array>
#include <cstdint>

#include "errors.hpp"

namespace transom::python {

// A kind of number that both a buffer and a predefined datatype can describe.
struct Element {
  MPI_Datatype datatype;  // null where MPI has none
  std::uint8_t size;      // 0 for a code that is not a number's
  char kind;              // as in NumPy: b, i, u, f or c
};

// Indexed by the one-letter codes of NumPy and of the struct module.
extern const std::array<Element, 256> elements;

inline const Element &element_of(char code) { return elements[static_cast<unsigned char>(code)]; }

// These give 0 if there is no such number.
char code_of(char kind, std::int64_t size);
char code_of_format(const char *format, std::int64_t item_size);

// Where the bytes of a datatype lie.
struct Extents {
  MPI_Count extent;
  MPI_Count true_lower_bound;
  MPI_Count true_extent;
};
Extents extents_of(MPI_Datatype datatype);

// Whether the datatype is predefined, and would read the buffer's numbers as other numbers.
bool misreads(MPI_Datatype datatype, char code);

}  // namespace transom::python
