#include "c/one_sided/transfers.hpp"

#include "c/arguments.hpp"
#include "c/requests/request_object.hpp"

namespace transom::shim {
namespace {

using datatype::Operation;
using rma::Action;
using rma::Transfer;

Transfer aimed_at(Action action, const TargetBuffer &target) {
  return {action, target.rank, target.displacement, target.count, &target.datatype.type()};
}

Operation operation_of(const OpObject &op) {
  if (!op.is_predefined) {
    fail(ErrorClass::operation,
         "op is a user's operation, but one-sided calls take only predefined ones");
  }
  return op.operation;
}

}  // namespace

Transfer describe_put(const void *origin, MPI_Count count, const DatatypeObject &datatype,
                      const TargetBuffer &target) {
  Transfer transfer = aimed_at(Action::put, target);
  if (target.rank != MPI_PROC_NULL)
    transfer.origin = checked_buffer(origin, count, datatype, "origin_addr");
  return transfer;
}

Transfer describe_get(void *origin, MPI_Count count, const DatatypeObject &datatype,
                      const TargetBuffer &target) {
  Transfer transfer = aimed_at(Action::get, target);
  if (target.rank != MPI_PROC_NULL)
    transfer.result = checked_buffer(origin, count, datatype, "origin_addr");
  return transfer;
}

Transfer describe_accumulate(const void *origin, MPI_Count count, const DatatypeObject &datatype,
                             const TargetBuffer &target, const OpObject &op) {
  Transfer transfer = describe_put(origin, count, datatype, target);
  transfer.action = Action::accumulate;
  transfer.operation = operation_of(op);
  if (transfer.operation == Operation::no_op) {
    fail(ErrorClass::operation, "MPI_NO_OP is only for the calls that fetch");
  }
  return transfer;
}

Transfer describe_get_accumulate(const void *origin, MPI_Count count, MPI_Datatype datatype,
                                 void *result, MPI_Count result_count,
                                 const DatatypeObject &result_datatype, const TargetBuffer &target,
                                 const OpObject &op) {
  Transfer transfer = aimed_at(Action::get_accumulate, target);
  transfer.operation = operation_of(op);
  if (target.rank == MPI_PROC_NULL) return transfer;
  if (transfer.operation != Operation::no_op) {
    require_non_negative(count, "origin_count", ErrorClass::count);
    transfer.origin =
        checked_buffer(origin, count, lookup(datatype, "origin_datatype"), "origin_addr");
  }
  transfer.result = checked_buffer(result, result_count, result_datatype, "result_addr");
  return transfer;
}

Transfer describe_fetch_and_op(const void *origin, void *result, const TargetBuffer &target,
                               const OpObject &op) {
  if (!target.datatype.type().is_predefined()) {
    fail(ErrorClass::type, "datatype is ", target.datatype.type().description(),
         ", but must be a predefined one");
  }
  return describe_get_accumulate(origin, 1, target.datatype.permanent_handle, result, 1,
                                 target.datatype, target, op);
}

Transfer describe_compare_and_swap(const void *origin, const void *compare, void *result,
                                   const TargetBuffer &target) {
  Transfer transfer = describe_put(origin, 1, target.datatype, target);
  transfer.action = Action::compare_and_swap;
  if (target.rank == MPI_PROC_NULL) return transfer;
  transfer.compare = checked_buffer(compare, 1, target.datatype, "compare_addr").address;
  transfer.result = checked_buffer(result, 1, target.datatype, "result_addr");
  return transfer;
}

MPI_Request request_for(rma::RequestPtr operation) {
  return operation ? publish_request(std::move(operation)) : completed_request();
}

}  // namespace transom::shim
