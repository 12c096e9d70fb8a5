#pragma once

#include <string>
#include <string_view>

// The name service. The launcher keeps the names, unless TRANSOM_NAME_DIRECTORY gives a directory.
namespace transom::processes {

void publish_name(std::string_view service, std::string_view port);
std::string look_up_name(std::string_view service);
void unpublish_name(std::string_view service, std::string_view port);

void withdraw_name_files();

}  // namespace transom::processes
