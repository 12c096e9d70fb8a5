#pragma once

#include <string>
#include <vector>

#include "base/file_descriptor.hpp"

// The sockets of a port that other machines can reach. None of them blocks.
namespace transom::processes::tcp {

/// Those that another machine may be able to reach, as numbers.
std::vector<std::string> own_addresses();

/// An empty address is all of them, and an empty number is any free one. Sets the number.
FileDescriptor listen_on(const std::string &address, std::string &number);
/// Begins to connect. None if that fails at once.
FileDescriptor call(const std::string &address, const std::string &number);

/// For a new connection at either end.
void tune(const FileDescriptor &connection);
bool is_from_this_machine(const FileDescriptor &connection);
/// An address and a number, spelt as the other end spells them.
std::string near_end(const FileDescriptor &connection);
std::string far_end(const FileDescriptor &connection);

}  // namespace transom::processes::tcp
