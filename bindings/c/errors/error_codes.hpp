#pragma once

#include <string>
#include <string_view>

namespace transom::shim {

/// "MPI_ERR_RANK" for a predefined class, and the numbers for any other code.
std::string name_of_code(int code);
/// What the code means in general, or the text that the program gave it.
std::string meaning_of_code(int code);

/// Until this thread's next error with that code, MPI_Error_string gives this text.
void remember_error(int code, std::string_view function, std::string_view cause) noexcept;

/// The value of the attribute MPI_LASTUSEDCODE.
int *last_used_error_class();

}  // namespace transom::shim
