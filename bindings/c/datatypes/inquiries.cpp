#include "api/datatypes.hpp"
#include "c/datatypes/datatype_object.hpp"
#include "c/requests/status.hpp"
#include "datatype/runs.hpp"
#include "datatype/signature.hpp"

namespace transom::shim {

// Addresses wrap, as unsigned numbers do.
MPI_Aint aint_add(MPI_Aint base, MPI_Aint disp) {
  return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(base) + disp);
}

MPI_Aint aint_diff(MPI_Aint addr1, MPI_Aint addr2) {
  return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(addr1) - addr2);
}

void get_address(const void *location, MPI_Aint *address) {
  *address = reinterpret_cast<MPI_Aint>(location);
}

void type_size(DatatypeObject &datatype, IntegersOut size) { size.set(datatype.type().size()); }

void type_get_extent(DatatypeObject &datatype, IntegersOut lb, IntegersOut extent) {
  lb.set(datatype.type().lower_bound());
  extent.set(datatype.type().extent());
}

void type_get_true_extent(DatatypeObject &datatype, IntegersOut true_lb, IntegersOut true_extent) {
  const datatype::Datatype &type = datatype.type();
  true_lb.set(type.true_lower_bound());
  true_extent.set(type.true_upper_bound() - type.true_lower_bound());
}

int type_measure(MPI_Datatype datatype, MPI_Count *size, MPI_Count *extent, MPI_Count *true_lb,
                 MPI_Count *true_extent) {
  DatatypeObject *object = find(datatype);
  if (object == nullptr) return MPI_ERR_TYPE;
  if (size == nullptr || extent == nullptr || true_lb == nullptr || true_extent == nullptr)
    return MPI_ERR_ARG;
  *size = object->type().size();
  *extent = object->type().extent();
  type_get_true_extent_x(*object, true_lb, true_extent);
  return MPI_SUCCESS;
}

int type_list_blocks(MPI_Datatype datatype, MPI_Count bytes, int capacity, MPI_Count *offsets,
                     MPI_Count *lengths, int *blocks) {
  DatatypeObject *object = find(datatype);
  if (object == nullptr || object->type().size() == 0) return MPI_ERR_TYPE;
  if (bytes <= 0 || offsets == nullptr || lengths == nullptr || blocks == nullptr)
    return MPI_ERR_ARG;
  const datatype::Datatype &type = object->type();
  *blocks = 0;
  try {
    datatype::all_runs(type, (bytes - 1) / type.size() + 1, [&](MPI_Count at, MPI_Count length) {
      if (*blocks >= capacity) return false;
      offsets[*blocks] = at;
      bytes -= lengths[(*blocks)++] = std::min(length, bytes);
      return bytes > 0;
    });
  } catch (const Error &error) {
    return static_cast<int>(error.error_class());
  }
  return bytes > 0 ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
}

void get_count(const MPI_Status *status, DatatypeObject &datatype, IntegersOut count) {
  const MPI_Count bytes = status_bytes(*status);
  const MPI_Count size = datatype.type().size();
  if (size == 0) return count.set(0);
  count.set(bytes % size == 0 ? bytes / size : MPI_UNDEFINED);
}

void get_elements(const MPI_Status *status, DatatypeObject &datatype, IntegersOut count) {
  const datatype::Datatype &type = datatype.type();
  if (type.size() == 0) return count.set(0);
  count.set(primitives_in(*type.map().signature, status_bytes(*status)).value_or(MPI_UNDEFINED));
}

void status_set_elements(MPI_Status *status, DatatypeObject &datatype, MPI_Count count) {
  const datatype::Datatype &type = datatype.type();
  set_status_bytes(*status, type.size() == 0 ? 0 : bytes_of(*type.map().signature, count));
}

void type_size_x(DatatypeObject &datatype, MPI_Count *size) {
  type_size(datatype, IntegersOut(size));
}

void type_get_extent_x(DatatypeObject &datatype, MPI_Count *lb, MPI_Count *extent) {
  type_get_extent(datatype, IntegersOut(lb), IntegersOut(extent));
}

void type_get_true_extent_x(DatatypeObject &datatype, MPI_Count *true_lb, MPI_Count *true_extent) {
  type_get_true_extent(datatype, IntegersOut(true_lb), IntegersOut(true_extent));
}

void get_elements_x(const MPI_Status *status, DatatypeObject &datatype, MPI_Count *count) {
  get_elements(status, datatype, IntegersOut(count));
}

void status_set_elements_x(MPI_Status *status, DatatypeObject &datatype, MPI_Count count) {
  require_non_negative(count, "count", ErrorClass::count);
  status_set_elements(status, datatype, count);
}

}  // namespace transom::shim
