#pragma once

#include <string_view>

#include "tools/checker/analysis/access.hpp"
#include "tools/checker/process.hpp"

// Sends this rank's accesses to the owners of the memory.
namespace transom::checker {

/// The same arguments give the same source, which lives for ever.
const Source &source_of(Site site, Source::Traits traits, std::string_view action);

void open_outbox();
/// The owner is a rank of MPI_COMM_WORLD.
void record(int owner, Access access);
/// There will be one when the merged accesses are closed.
void expect_records_for(int owner);

/// At a synchronisation: sends what there is, often at first and later a hundred times a second.
void ship_if_due();
void ship_all();
/// Collective, and without the lock. Afterwards this rank has compared all that the members have
/// recorded.
void settle(MPI_Comm comm);

}  // namespace transom::checker
