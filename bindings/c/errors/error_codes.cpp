#include "c/errors/error_codes.hpp"

#include <pthread.h>

#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "api/errors.hpp"
#include "c/errors/predefined_classes.hpp"
#include "c/string_results.hpp"

namespace transom::shim {
namespace {

/// A class or a code that the program added. A class is its own error_class.
struct AddedCode {
  int error_class;
  std::optional<std::string> text;
  int codes_within = 0;
};

struct AddedCodes {
  std::map<int, AddedCode> codes;
  std::set<int> classes{MPI_ERR_LASTCODE};

  int next_number() const { return (codes.empty() ? MPI_ERR_LASTCODE : codes.rbegin()->first) + 1; }
};

std::mutex added_mutex;
int last_used_class = MPI_ERR_LASTCODE;

/// Never destroyed, since a program may call MPI from its own exit handlers.
AddedCodes &added() {
  static auto *const instance = new AddedCodes;
  return *instance;
}

AddedCode &added_code(int code) {
  const auto found = added().codes.find(code);
  if (found != added().codes.end()) return found->second;
  if (const PredefinedClass *predefined = find_predefined_class(code)) {
    fail(ErrorClass::argument, predefined->name, " is predefined, so it cannot be changed");
  }
  fail(ErrorClass::argument, code, " is no error code or class");
}

void require_no_text(int code, const AddedCode &entry) {
  if (!entry.text) return;
  fail(ErrorClass::argument, "error code ", code, " still has a string: remove that first");
}

using LatestErrors = std::map<int, std::string>;

/// A thread_local object would already be destroyed when the program's exit handlers run.
LatestErrors &latest_errors() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void *errors) { delete static_cast<LatestErrors *>(errors); });
    return created;
  }();
  auto *errors = static_cast<LatestErrors *>(pthread_getspecific(key));
  if (errors == nullptr) {
    errors = new LatestErrors;
    pthread_setspecific(key, errors);
  }
  return *errors;
}

}  // namespace

std::string name_of_code(int code) {
  if (const PredefinedClass *predefined = find_predefined_class(code)) return predefined->name;
  const std::lock_guard guard(added_mutex);
  const auto found = added().codes.find(code);
  if (found == added().codes.end()) return text("error code ", code);
  const int error_class = found->second.error_class;
  if (const PredefinedClass *predefined = find_predefined_class(error_class)) {
    return text("error code ", code, " of class ", predefined->name);
  }
  return text("error code ", code, " of class ", error_class);
}

std::string meaning_of_code(int code) {
  if (const PredefinedClass *predefined = find_predefined_class(code)) return predefined->meaning;
  const std::lock_guard guard(added_mutex);
  const auto found = added().codes.find(code);
  return found == added().codes.end() ? "" : found->second.text.value_or("");
}

void remember_error(int code, std::string_view function, std::string_view cause) noexcept {
  if (find_predefined_class(code) == nullptr) return;
  try {
    latest_errors()[code] = text(name_of_code(code), " in ", function, ": ", cause);
  } catch (const std::bad_alloc &) {
    return;  // The code itself must still reach the program.
  }
}

int *last_used_error_class() { return &last_used_class; }

void error_class(int errorcode, int *errorclass) {
  const std::lock_guard guard(added_mutex);
  *errorclass = find_predefined_class(errorcode) ? errorcode : added_code(errorcode).error_class;
}

void error_string(int errorcode, char *string, int *resultlen) {
  std::string message;
  if (const PredefinedClass *predefined = find_predefined_class(errorcode)) {
    const auto latest = latest_errors().find(errorcode);
    message = latest != latest_errors().end() ? latest->second
                                              : text(predefined->name, ": ", predefined->meaning);
  } else {
    const std::lock_guard guard(added_mutex);
    message = added_code(errorcode).text.value_or("");
  }
  *resultlen = copy_string(message, string, MPI_MAX_ERROR_STRING);
}

void add_error_class(int *errorclass) {
  const std::lock_guard guard(added_mutex);
  const int number = added().next_number();
  added().codes.emplace(number, AddedCode{number, {}});
  added().classes.insert(number);
  *errorclass = last_used_class = number;
}

void add_error_code(int errorclass, int *errorcode) {
  const std::lock_guard guard(added_mutex);
  const bool is_predefined = find_predefined_class(errorclass) != nullptr;
  if (errorclass == MPI_SUCCESS || (!is_predefined && !added().classes.contains(errorclass))) {
    fail(ErrorClass::argument, errorclass, " is no error class");
  }
  const int number = added().next_number();
  added().codes.emplace(number, AddedCode{errorclass, {}});
  if (!is_predefined) ++added_code(errorclass).codes_within;
  *errorcode = number;
}

void add_error_string(int errorcode, const char *string) {
  const std::lock_guard guard(added_mutex);
  AddedCode &entry = added_code(errorcode);
  if (const std::size_t length = std::strlen(string); length > MPI_MAX_ERROR_STRING) {
    fail(ErrorClass::argument, "the string has ", length,
         " characters, but MPI_MAX_ERROR_STRING is ", MPI_MAX_ERROR_STRING);
  }
  entry.text = string;
}

void remove_error_class(int errorclass) {
  const std::lock_guard guard(added_mutex);
  const AddedCode &entry = added_code(errorclass);
  if (entry.error_class != errorclass) {
    fail(ErrorClass::argument, errorclass, " is an error code, not a class");
  }
  if (entry.codes_within > 0) {
    fail(ErrorClass::argument, "error class ", errorclass, " still has ", entry.codes_within,
         " codes: remove those first");
  }
  require_no_text(errorclass, entry);
  added().codes.erase(errorclass);
  added().classes.erase(errorclass);
  last_used_class = *added().classes.rbegin();
}

void remove_error_code(int errorcode) {
  const std::lock_guard guard(added_mutex);
  const AddedCode &entry = added_code(errorcode);
  if (entry.error_class == errorcode) {
    fail(ErrorClass::argument, errorcode, " is an error class, not a code");
  }
  require_no_text(errorcode, entry);
  if (entry.error_class > MPI_ERR_LASTCODE) --added_code(entry.error_class).codes_within;
  added().codes.erase(errorcode);
}

void remove_error_string(int errorcode) {
  const std::lock_guard guard(added_mutex);
  AddedCode &entry = added_code(errorcode);
  if (!entry.text) fail(ErrorClass::argument, "error code ", errorcode, " has no string");
  entry.text.reset();
}

}  // namespace transom::shim
