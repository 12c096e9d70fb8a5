#pragma once

#include <chrono>
#include <string>
#include <string_view>

// A thread's note for the hang report. It carries the call site as a location, so that only
// mpiexec reads debugging information, and only when it is asked for a report.
namespace transom::sites {

/// A note with a lifetime lapses unless it is written again.
std::string make_wait_note(std::string_view description, std::chrono::seconds lifetime = {});
/// The description and the source line. Empty if the note has lapsed.
std::string read_wait_note(std::string_view note);

}  // namespace transom::sites
