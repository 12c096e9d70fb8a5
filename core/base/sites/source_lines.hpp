#pragma once

#include <string>
#include <string_view>

namespace transom::sites {

/// A location is an address within a file, a space and the file's path; or this mark and a text
/// that needs no lookup.
inline constexpr char described_mark = '=';

/// "solver.c:12 in step". Without debugging information it is "solver+0x11c9 in step". Empty for
/// an empty location. The first call loads libdw.
std::string describe(std::string_view location);

/// ", at solver.c:12 in step", or nothing.
std::string at_location(std::string_view location);

}  // namespace transom::sites
