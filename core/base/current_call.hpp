#pragma once

namespace transom {

/// The name of the MPI function that this thread entered last, for reports of what a rank waits
/// for.
[[gnu::tls_model("initial-exec")]] inline thread_local const char *current_call = "";

}  // namespace transom
