#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.hpp"

// Values as bytes, for another process of this library.
namespace transom {

template <class Value>
std::string to_record(const Value &value) {
  static_assert(std::has_unique_object_representations_v<Value>);
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

/// Reads the start of the record.
template <class Value>
Value from_record(std::string_view record) {
  if (record.size() < sizeof(Value)) fail(ErrorClass::other, "a record is cut short");
  Value value;
  std::memcpy(&value, record.data(), sizeof value);
  return value;
}

inline std::string join_records(std::span<const std::string> records) {
  std::string joined;
  for (const std::string &record : records) joined.append(to_record(record.size())).append(record);
  return joined;
}

inline std::vector<std::string> split_records(std::string_view joined) {
  std::vector<std::string> records;
  while (!joined.empty()) {
    const auto length = from_record<std::size_t>(joined);
    joined.remove_prefix(sizeof length);
    if (length > joined.size()) fail(ErrorClass::other, "a record is cut short");
    records.emplace_back(joined.substr(0, length));
    joined.remove_prefix(length);
  }
  return records;
}

}  // namespace transom
