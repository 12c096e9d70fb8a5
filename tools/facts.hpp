#pragma once

#include <mpi.h>

// What a tool learns about a call. The generated tools/calls.hpp has a struct for each function
// that communicates. It holds the arguments, makes the PMPI_ call when it is invoked, and has those
// of these members that apply:
//
//   function                     its entry in function_names
//   window(), communicator()     the handle that it works on
//   new_window(), freed_window(), new_communicator(), freed_communicator(), new_request()
//   effect, target(), origin(), result(), compared()
//                                a one-sided transfer; result_address() and compared() can be set
//   completion(), opens, closes  what it does to a window's operations and epochs
//   sent(), payload(), received()
//                                a message; a probe has no buffer, and so has `is_probe`
//   flow, root_rank()            a collective's dependencies
//   started(), awaited()         the requests that it starts, or may find complete
//   statuses(), succeeded()      its status argument, which can be set; its flag
//   is_persistent, is_partitioned, is_synchronous, is_collective, uses_files_or_ports, claims
namespace transom::tools {

enum class Effect { put, get, accumulate, get_accumulate, compare_and_swap };
enum class Epoch { fence, access, exposure, lock, lock_all };

/// Whose data reaches whom in a collective.
enum class DataFlow { all_to_all, to_root, from_root, prefix, neighbours };

struct Items {
  const void *address = nullptr;
  MPI_Count count = 0;
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
};

inline constexpr int no_notification = -1;

struct TargetItems {
  MPI_Win win;
  int rank;
  MPI_Aint displacement;
  MPI_Count count;
  MPI_Datatype datatype;
  MPI_Op op;
  int notification;
};

inline constexpr int every_rank = MPI_ANY_SOURCE;

struct Completion {
  MPI_Win win;
  int rank;
  bool is_local;
};

struct Envelope {
  MPI_Comm comm = MPI_COMM_NULL;
  int peer = MPI_PROC_NULL;
  int tag = 0;
};

struct Requests {
  int count;
  const MPI_Request *handles;
  /// Null if all complete together. Otherwise the call lists those that did: one, or `*listed`.
  const int *indices = nullptr;
  const int *listed = nullptr;
  /// The call only looks, and leaves them active.
  bool stay_active = false;
};

}  // namespace transom::tools
