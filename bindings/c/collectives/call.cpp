#include "c/collectives/call.hpp"

#include "c/requests/request_object.hpp"
#include "c/requests/status.hpp"

namespace transom::shim {
namespace {

struct CollectiveRequest final : RequestObject {
  CollectiveRequest(comm::Communicator &communicator, comm::Traffic traffic,
                    CollectiveCall::Plan plan, CollectiveCall::Storage storage)
      : storage(std::move(storage)), plan(std::move(plan)), collective(communicator, traffic) {}

  bool is_complete() const override { return collective.is_complete(); }
  std::string subject() const override { return collective.subject(); }
  void start() override { collective.launch(plan({collective, *comm->communicator})); }
  void cancel() override { fail(ErrorClass::request, "a collective cannot be cancelled"); }
  void report(MPI_Status *status) override {
    set_blank_status(status);
    collective.check();
  }

  CollectiveCall::Storage storage;
  CollectiveCall::Plan plan;
  comm::Collective collective;
};

std::byte *displaced(const void *address, Integers displacements, int index, MPI_Count unit) {
  if (displacements.is_null())
    fail(ErrorClass::argument, "an array of displacements is a null pointer");
  MPI_Count bytes = 0;
  if (__builtin_mul_overflow(displacements[index], unit, &bytes)) {
    fail(ErrorClass::argument, "displacement ", index, " is ", displacements[index], " times ",
         unit, " bytes, which exceeds 64 bits");
  }
  // As integers, since the address may be MPI_BOTTOM.
  return reinterpret_cast<std::byte *>(reinterpret_cast<std::uintptr_t>(address) + bytes);
}

}  // namespace

MPI_Count checked_count(Integers counts, int index, const char *parameter) {
  if (counts.is_null()) fail(ErrorClass::argument, parameter, " is a null pointer");
  if (counts[index] < 0)
    fail(ErrorClass::count, parameter, "[", index, "] is ", counts[index], ", which is negative");
  return counts[index];
}

MPI_Count checked_total(MPI_Count count, int blocks) {
  MPI_Count total = 0;
  if (__builtin_mul_overflow(count, blocks, &total))
    fail(ErrorClass::count, blocks, " blocks of ", count, " elements exceed 64 bits");
  return total;
}

CollectiveCall::Role CollectiveCall::role(int root) const {
  if (is_inter() && (root == MPI_ROOT || root == MPI_PROC_NULL)) return {root == MPI_ROOT, false};
  require_peer(communicator(), root, "root", ErrorClass::root);
  return {!is_inter() && root == rank(), true};
}

comm::Blocks CollectiveCall::blocks(const SideNames &names, int blocks, const void *address,
                                    MPI_Count count, MPI_Datatype type) {
  require_non_negative(count, names.count, ErrorClass::count);
  const datatype::Buffer all = buffer(names, address, checked_total(count, blocks), type);
  return comm::Blocks::adjacent(comm::slice(all, 0, count));
}

comm::Blocks CollectiveCall::blocks(const SideNames &names, int blocks, const void *address,
                                    Integers counts, Integers displacements, MPI_Datatype type) {
  const DatatypeObject &object = lookup(type, names.type);
  if (!is_blocking()) keep(object);
  const std::span list = new_list(blocks);
  for (int index = 0; index < blocks; ++index) {
    const MPI_Count count = checked_count(counts, index, names.counts);
    if (count == 0) continue;
    list[index] = checked_buffer(address, count, object, names.buffer);
    list[index].address = displaced(address, displacements, index, object.type().extent());
  }
  return comm::Blocks(list);
}

comm::Blocks CollectiveCall::blocks(const SideNames &names, int blocks, const void *address,
                                    Integers counts, Integers displacements,
                                    const MPI_Datatype types[]) {
  const std::span list = new_list(blocks);
  for (int index = 0; index < blocks; ++index) {
    const MPI_Count count = checked_count(counts, index, names.counts);
    if (count == 0) continue;
    require_pointer(types, "an array of datatypes");
    // With MPI_BOTTOM, the displacement may be the whole address, so it is added before the check.
    const void *start =
        address == MPI_IN_PLACE ? address : displaced(address, displacements, index, 1);
    list[index] = buffer(names, start, count, types[index]);
  }
  return comm::Blocks(list);
}

void CollectiveCall::keep(const DatatypeObject &type) {
  if (!type.type().is_predefined()) storage_.types.push_back(type.shared_type);
}

void CollectiveCall::run_later(Plan plan) {
  // Counted apart from the blocking ones, since some programs start the two in differing orders.
  const auto traffic = form_.is_persistent ? comm::Traffic::persistent_collective
                                           : comm::Traffic::immediate_collective;
  auto request = make_pooled<CollectiveRequest>(*comm_.communicator, traffic, std::move(plan),
                                                std::move(storage_));
  request->comm = comm_.retain();
  request->is_persistent = form_.is_persistent;
  request->is_active = !form_.is_persistent;
  if (allows_short_messages_) request->collective.allow_short_messages();
  if (!form_.is_persistent) request->start();
  *form_.request = publish<MPI_Request>(std::move(request));
}

}  // namespace transom::shim
