#pragma once

#include "bootstrap/bootstrap.hpp"

// The protocols behind connect(), and what they share.
namespace transom::bootstrap {

std::unique_ptr<Bootstrap> run_alone();
std::unique_ptr<Bootstrap> connect_pmi();
/// As the only rank.
std::unique_ptr<Bootstrap> connect_pmi(FileDescriptor socket);
std::unique_ptr<Bootstrap> connect_pmix();

/// Whether a job could start through PMIx on this machine, and with which library.
std::string describe_pmix_support();

[[noreturn]] void fail_unpublished(int rank, std::string_view key);

/// A status has eight bits, and a failure must not become a success by losing the others.
int exit_status_of_abort(int status);

}  // namespace transom::bootstrap
