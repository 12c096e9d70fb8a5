#pragma once

// How the process leaves the job. MPI outlives the interpreter, so that `atexit` handlers and
// `__del__` methods can still call it.
namespace transom::python {

// Once this is true, no callback may run Python code.
bool has_interpreter_ended();

// If `finalizes`, the process calls MPI_Finalize as it exits, unless the program has done so.
void watch_exit(bool finalizes);

}  // namespace transom::python
