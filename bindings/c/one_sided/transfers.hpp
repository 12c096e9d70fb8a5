#pragma once

#include <mpi.h>

#include "c/datatypes/datatype_object.hpp"
#include "c/operations/op_object.hpp"
#include "rma/transfer.hpp"

// Turns the arguments of each kind of transfer into the core's description of it.
namespace transom::shim {

struct TargetBuffer {
  int rank;
  MPI_Aint displacement;
  MPI_Count count;
  const DatatypeObject &datatype;
};

rma::Transfer describe_put(const void *origin, MPI_Count count, const DatatypeObject &datatype,
                           const TargetBuffer &target);
rma::Transfer describe_get(void *origin, MPI_Count count, const DatatypeObject &datatype,
                           const TargetBuffer &target);
rma::Transfer describe_accumulate(const void *origin, MPI_Count count,
                                  const DatatypeObject &datatype, const TargetBuffer &target,
                                  const OpObject &op);
/// The origin is not looked at for MPI_NO_OP.
rma::Transfer describe_get_accumulate(const void *origin, MPI_Count count, MPI_Datatype datatype,
                                      void *result, MPI_Count result_count,
                                      const DatatypeObject &result_datatype,
                                      const TargetBuffer &target, const OpObject &op);
rma::Transfer describe_fetch_and_op(const void *origin, void *result, const TargetBuffer &target,
                                    const OpObject &op);
rma::Transfer describe_compare_and_swap(const void *origin, const void *compare, void *result,
                                        const TargetBuffer &target);

MPI_Request request_for(rma::RequestPtr operation);

}  // namespace transom::shim
