#pragma once

// CPython tells no hook about an uncaught SystemExit, and has dropped it by the time it runs the
// `atexit` functions. The one of ours that calls MPI_Finalize needs to know its status.
namespace transom::python {

void watch_exit_status();

// What the process is on its way to exit with, from 0 to 255. It is 0 until then.
int exit_status();

}  // namespace transom::python
