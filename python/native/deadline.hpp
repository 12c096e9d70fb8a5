#pragma once

#include <string>

// Ends the process from a thread that needs neither the interpreter's lock nor MPI's. Python cannot
// start one of its own while it exits.
namespace transom::python {

// Unless it is cancelled in time, this prints the message and exits with the status.
void set_deadline(double seconds, int status, std::string message);

void cancel_deadline();

}  // namespace transom::python
