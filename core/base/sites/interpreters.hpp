#pragma once

#include <string>

// The line that this thread runs, such as "solver.py:12 in step", above the bindings' own code.
// Each text lives for ever, and is null if there is no such line. The interpreters are found by
// name, so the library needs neither.
namespace transom::sites {

/// Takes the path of the bindings' extension module, whose package it skips.
const std::string *python_line(const char *extension);
const std::string *java_line();

}  // namespace transom::sites
