#pragma once

#include <string_view>

#include "comm/collectives.hpp"
#include "comm/communicator.hpp"

// The ways to make a communicator. Each is collective, and trusts its arguments unless it says
// otherwise. A process that is left out gets null.
namespace transom::comm {

CommunicatorPtr duplicate(Communicator &parent);
/// The same in two parts. The child may carry no message until the routine has ended.
CommunicatorPtr begin_duplicate(const Communicator &parent);
Routine finish_duplicate(Scope parent, Communicator &child);

/// What processes must share, besides their colour, to stay together.
enum class Kinship { none, host, job, process };
/// A negative colour leaves this process out.
CommunicatorPtr split(Communicator &parent, std::int64_t colour, int key,
                      Kinship kinship = Kinship::none);
/// Collective over the parent. Groups that differ between processes must be disjoint.
CommunicatorPtr create(Communicator &parent, const GroupPtr &group);
/// Collective over the group alone.
CommunicatorPtr create_among(Communicator &parent, const GroupPtr &group, int tag);
CommunicatorPtr create_among(const GroupPtr &group, std::string_view tag);

/// Only the local leader uses `bridge` and `remote_leader`. Fails if the groups overlap.
CommunicatorPtr connect(Communicator &local, int local_leader, Communicator *bridge,
                        int remote_leader, int tag);
CommunicatorPtr connect(const GroupPtr &local, int local_leader, const GroupPtr &remote,
                        int remote_leader, std::string_view tag);
CommunicatorPtr merge(Communicator &inter, bool high);

}  // namespace transom::comm
