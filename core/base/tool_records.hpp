#pragma once

// What mpiexec and the tools that it preloads agree on. Each rank appends lines to one file: a
// letter, and then a value.
namespace transom::tool_records {

/// The variable that names the profiler's file.
inline constexpr const char *profile_variable = "TRANSOM_PROFILE_RECORDS";
/// Set if a trace is wanted: its time zero, in nanoseconds on the real-time clock.
inline constexpr const char *trace_variable = "TRANSOM_PROFILE_TRACE_START";
/// Set if the job has a timeout: when it expires, on the same clock.
inline constexpr const char *deadline_variable = "TRANSOM_PROFILE_DEADLINE";

/// A rank's totals in JSON. Later ones of that rank replace earlier ones.
inline constexpr char totals = 'P';
/// An event of the Chrome trace format.
inline constexpr char event = 'E';
/// The rank, a space, and how many of its calls so far are missing from the trace.
inline constexpr char end_of_rank = 'R';

/// The variable that names the checker's file, and so turns the checker on.
inline constexpr const char *check_variable = "TRANSOM_CHECK_RECORDS";

/// A rank that is being checked.
inline constexpr char checked_rank = 'C';
/// What identifies a bug that has been reported, or a note that has been printed.
inline constexpr char finding = 'F';
inline constexpr char note = 'N';

}  // namespace transom::tool_records
