#pragma once

// What mpiexec and the profiler that it preloads agree on. Each rank appends lines to one file: a
// letter, and then a value.
namespace transom::profile_records {

/// The variable that names the file.
inline constexpr const char *file_variable = "TRANSOM_PROFILE_RECORDS";
/// Set if a trace is wanted: its time zero, in nanoseconds on the real-time clock.
inline constexpr const char *trace_variable = "TRANSOM_PROFILE_TRACE_START";

/// A rank's totals in JSON. Later ones of that rank replace earlier ones.
inline constexpr char totals = 'P';
/// An event of the Chrome trace format.
inline constexpr char event = 'E';
/// The rank, a space, and how many of its calls so far are missing from the trace.
inline constexpr char end_of_rank = 'R';

}  // namespace transom::profile_records
