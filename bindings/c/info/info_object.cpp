#include "c/info/info_object.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "api/info.hpp"
#include "c/string_results.hpp"

namespace transom::shim {
namespace {

/// Lets threads share an info object in the calls of this chapter.
std::mutex info_mutex;

template <class Entries>
auto find_entry(Entries &entries, std::string_view key) {
  return std::ranges::find_if(entries, [&](const auto &entry) { return entry.first == key; });
}

/// A key must fit, with its terminator, in the buffer of MPI_Info_get_nthkey.
std::string_view checked_key(const char *key) {
  const std::size_t length = std::strlen(key);
  if (length == 0 || length >= MPI_MAX_INFO_KEY) {
    fail(ErrorClass::info_key, "the key has ", length, " characters, but must have 1 to ",
         MPI_MAX_INFO_KEY - 1);
  }
  return {key, length};
}

}  // namespace

std::optional<std::string_view> InfoObject::get(std::string_view key) const {
  const auto found = find_entry(entries, key);
  if (found == entries.end()) return std::nullopt;
  return found->second;
}

std::optional<bool> InfoObject::get_boolean(std::string_view key) const {
  const auto value = get(key);
  if (!value) return std::nullopt;
  const std::string word = normalised(*value);
  if (word != "true" && word != "false") return std::nullopt;
  return word == "true";
}

void InfoObject::set(std::string_view key, std::string_view value) {
  if (const auto found = find_entry(entries, key); found != entries.end()) {
    found->second = value;
  } else {
    entries.emplace_back(key, value);
  }
}

MPI_Info publish_info(InfoObject info) {
  return publish<MPI_Info>(std::make_shared<InfoObject>(std::move(info)));
}

const InfoObject &hints(MPI_Info info) {
  static const auto *const none = new InfoObject;
  return info == MPI_INFO_NULL ? *none : lookup(info, "info");
}

void info_create(MPI_Info *info) { *info = publish_info({}); }

void info_dup(InfoObject &info, MPI_Info *newinfo) {
  const std::lock_guard guard(info_mutex);
  *newinfo = publish_info(info);
}

void info_free(MPI_Info *info) {
  lookup(*info, "info");
  if (*info == MPI_INFO_ENV) fail(ErrorClass::info, "MPI_INFO_ENV cannot be freed");
  retire(info);
}

void info_set(InfoObject &info, const char *key, const char *value) {
  const std::string_view name = checked_key(key);
  if (const std::size_t length = std::strlen(value); length > MPI_MAX_INFO_VAL) {
    fail(ErrorClass::info_value, "the value has ", length, " characters, but MPI_MAX_INFO_VAL is ",
         MPI_MAX_INFO_VAL);
  }
  const std::lock_guard guard(info_mutex);
  info.set(name, value);
}

void info_delete(InfoObject &info, const char *key) {
  const std::lock_guard guard(info_mutex);
  const auto found = find_entry(info.entries, checked_key(key));
  if (found == info.entries.end()) fail(ErrorClass::info_nokey, "the key '", key, "' is not set");
  info.entries.erase(found);
}

void info_get(InfoObject &info, const char *key, int valuelen, char *value, int *flag) {
  require_non_negative(valuelen, "valuelen", ErrorClass::argument);
  require_pointer(value, "value");
  const std::lock_guard guard(info_mutex);
  const auto found = info.get(checked_key(key));
  *flag = found.has_value();
  // This call's length leaves out the terminator.
  if (found) copy_string(*found, value, std::size_t{1} + valuelen);
}

void info_get_string(InfoObject &info, const char *key, int *buflen, char *value, int *flag) {
  require_non_negative(*buflen, "buflen", ErrorClass::argument);
  if (*buflen > 0) require_pointer(value, "value");
  const std::lock_guard guard(info_mutex);
  const auto found = info.get(checked_key(key));
  *flag = found.has_value();
  if (found) offer_string(*found, value, buflen);
}

void info_get_valuelen(InfoObject &info, const char *key, int *valuelen, int *flag) {
  const std::lock_guard guard(info_mutex);
  const auto found = info.get(checked_key(key));
  *flag = found.has_value();
  if (found) *valuelen = static_cast<int>(found->size());
}

void info_get_nkeys(InfoObject &info, int *nkeys) {
  const std::lock_guard guard(info_mutex);
  *nkeys = static_cast<int>(info.entries.size());
}

void info_get_nthkey(InfoObject &info, int n, char *key) {
  const std::lock_guard guard(info_mutex);
  if (n < 0 || n >= std::ssize(info.entries)) {
    fail(ErrorClass::argument, "n is ", n, ", but the info object has ", info.entries.size(),
         " keys");
  }
  copy_string(info.entries[n].first, key, MPI_MAX_INFO_KEY);
}

}  // namespace transom::shim
