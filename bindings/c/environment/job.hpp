#pragma once

#include <string_view>

// The life of the core, which the world model and all sessions share.
namespace transom::shim {

/// Each MPI_Init and MPI_Session_init is one use. The first starts the core.
void begin_world_use();
void begin_session_use();
void end_use();
bool has_had_sessions();

/// Writes one line, which names this rank, to the standard error.
void print_report(std::string_view message);
[[noreturn]] void end_job(std::string_view message, int code);

}  // namespace transom::shim
