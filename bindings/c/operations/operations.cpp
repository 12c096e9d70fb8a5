#include "api/operations.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "c/datatypes/datatype_object.hpp"
#include "c/operations/op_object.hpp"
#include "datatype/transfer.hpp"

namespace transom::shim {

using datatype::Operation;

void publish_predefined_operations() {
  for (const auto &[handle, operation] : {std::pair{MPI_SUM, Operation::sum},
                                          {MPI_MIN, Operation::min},
                                          {MPI_MAX, Operation::max},
                                          {MPI_PROD, Operation::product},
                                          {MPI_BAND, Operation::bit_and},
                                          {MPI_BOR, Operation::bit_or},
                                          {MPI_BXOR, Operation::bit_xor},
                                          {MPI_LAND, Operation::logical_and},
                                          {MPI_LOR, Operation::logical_or},
                                          {MPI_LXOR, Operation::logical_xor},
                                          {MPI_MINLOC, Operation::min_location},
                                          {MPI_MAXLOC, Operation::max_location},
                                          {MPI_REPLACE, Operation::replace},
                                          {MPI_NO_OP, Operation::no_op}}) {
    if (find(handle) != nullptr) continue;
    publish_predefined(handle, std::make_shared<OpObject>(
                                   OpObject{.is_predefined = true,
                                            .operation = operation,
                                            .is_commutative = operation < Operation::replace}));
  }
}

void OpObject::require_reduces(const datatype::Datatype &type) const {
  if (!is_predefined) return;
  if (operation >= Operation::replace) {
    fail(ErrorClass::operation, name(operation), " is only for one-sided calls");
  }
  if (!type.supports(operation) && type.size() > 0) {
    fail(ErrorClass::operation, name(operation), " is not defined for ", type.description());
  }
}

void OpObject::apply(const datatype::Buffer &inout, const datatype::Buffer &in,
                     MPI_Datatype datatype) const {
  if (is_predefined) return datatype::reduce(operation, inout, in, inout.bytes());
  for (MPI_Count done = 0; done < inout.count;) {
    const MPI_Count offset = done * inout.type->extent();
    // The function may change what these point to.
    MPI_Datatype handle = datatype;
    MPI_Count length = std::min<MPI_Count>(inout.count - done, is_large ? INT64_MAX : INT_MAX);
    done += length;
    if (is_large) {
      reinterpret_cast<MPI_User_function_c *>(function)(in.address + offset, inout.address + offset,
                                                        &length, &handle);
    } else {
      int narrow_length = static_cast<int>(length);
      reinterpret_cast<MPI_User_function *>(function)(in.address + offset, inout.address + offset,
                                                      &narrow_length, &handle);
    }
  }
}

void op_create(AnyCallback user_fn, int commute, MPI_Op *op) {
  require_pointer(user_fn.function, "user_fn");
  *op = publish<MPI_Op>(std::make_shared<OpObject>(OpObject{
      .is_commutative = commute != 0, .function = user_fn.function, .is_large = user_fn.is_large}));
}

void op_free(MPI_Op *op) {
  const OpObject &object = lookup(*op, "op");
  if (object.is_predefined) {
    fail(ErrorClass::operation, name(object.operation), " is predefined, and cannot be freed");
  }
  retire(op);
}

void op_commutative(OpObject &op, int *commute) { *commute = op.is_commutative ? 1 : 0; }

void reduce_local(const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype datatype,
                  OpObject &op) {
  const DatatypeObject &object = lookup(datatype, "datatype");
  const datatype::Buffer in = checked_buffer(inbuf, count, object, "inbuf");
  const datatype::Buffer inout = checked_buffer(inoutbuf, count, object, "inoutbuf");
  op.require_reduces(object.type());
  if (inbuf == inoutbuf && in.bytes() > 0) {
    fail(ErrorClass::buffer, "inbuf and inoutbuf are the same memory");
  }
  op.apply(inout, in, datatype);
}

}  // namespace transom::shim
