#pragma once

#include <functional>

#include "c/arguments.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/datatypes/datatype_object.hpp"
#include "comm/collectives.hpp"

namespace transom::shim {

/// The names of one side's parameters, for error messages.
struct SideNames {
  const char *buffer;
  const char *count;
  const char *counts;
  const char *type;
};

inline constexpr SideNames sending{"sendbuf", "sendcount", "sendcounts", "sendtype"};
inline constexpr SideNames receiving{"recvbuf", "recvcount", "recvcounts", "recvtype"};

/// One call of a collective. It checks the arguments that matter at this rank, turns them into the
/// core's terms, and runs the routine in the form that was asked for.
class CollectiveCall {
 public:
  /// What the routine's arguments point to.
  struct Storage {
    PooledVector<datatype::DatatypePtr> types;
    PooledVector<PooledVector<datatype::Buffer>> lists;
  };
  using Plan = std::function<comm::Routine(comm::Scope)>;

  CollectiveCall(Form form, CommObject &comm) : form_(form), comm_(comm) {}

  const comm::Communicator &communicator() const { return *comm_.communicator; }
  int rank() const { return communicator().rank(); }
  int peers() const { return communicator().peers().size(); }
  bool is_inter() const { return communicator().is_inter(); }
  bool is_blocking() const { return form_.is_blocking(); }

  /// What this rank does in a collective with a root.
  struct Role {
    bool is_root;
    /// Whether it has a block of its own to send or receive.
    bool is_member;
  };
  Role role(int root) const;

  /// Fails if the address is MPI_IN_PLACE on an intercommunicator.
  bool is_in_place(const void *address) const {
    if (address == MPI_IN_PLACE && is_inter()) [[unlikely]]
      fail(ErrorClass::buffer, "MPI_IN_PLACE cannot be used on an intercommunicator");
    return address == MPI_IN_PLACE;
  }

  datatype::Buffer buffer(const void *address, MPI_Count count, const DatatypeObject &type,
                          const char *parameter) {
    if (!is_blocking()) keep(type);
    return checked_buffer(address, count, type, parameter);
  }
  datatype::Buffer buffer(const SideNames &names, const void *address, MPI_Count count,
                          MPI_Datatype type) {
    require_non_negative(count, names.count, ErrorClass::count);
    return buffer(address, count, lookup(type, names.type), names.buffer);
  }

  /// `blocks` of one size, one after another.
  comm::Blocks blocks(const SideNames &names, int blocks, const void *address, MPI_Count count,
                      MPI_Datatype type);
  /// Displacements in extents of the type.
  comm::Blocks blocks(const SideNames &names, int blocks, const void *address, Integers counts,
                      Integers displacements, MPI_Datatype type);
  /// Displacements in bytes.
  comm::Blocks blocks(const SideNames &names, int blocks, const void *address, Integers counts,
                      Integers displacements, const MPI_Datatype types[]);
  /// Empty blocks to fill in, which last as long as the operation.
  std::span<datatype::Buffer> new_list(int blocks) { return storage_.lists.emplace_back(blocks); }

  /// Programs often give an upper bound for what a rank receives from a varying collective.
  void allow_short_messages() { allows_short_messages_ = true; }

  /// `plan` makes the routine, once for each start. It must capture by value.
  template <class Planner>
  void run(const Planner &plan) {
    if (!is_blocking()) return run_later(plan);
    comm::Collective collective(*comm_.communicator);
    if (allows_short_messages_) collective.allow_short_messages();
    collective.run(plan({collective, communicator()}));
  }

 private:
  void keep(const DatatypeObject &type);
  void run_later(Plan plan);

  Form form_;
  CommObject &comm_;
  Storage storage_;
  bool allows_short_messages_ = false;
};

/// Fails if a rank's own outgoing and incoming data are plainly the same memory.
inline void require_distinct(const datatype::Buffer &outgoing, const datatype::Buffer &incoming) {
  if (outgoing.address == incoming.address && outgoing.type == incoming.type &&
      outgoing.bytes() > 0 && incoming.bytes() > 0) [[unlikely]] {
    fail(ErrorClass::buffer, "sendbuf and recvbuf are the same memory; use MPI_IN_PLACE");
  }
}

/// Element `index` of an array of counts.
MPI_Count checked_count(Integers counts, int index, const char *parameter);
/// Fails if the product exceeds 64 bits.
MPI_Count checked_total(MPI_Count count, int blocks);

}  // namespace transom::shim
