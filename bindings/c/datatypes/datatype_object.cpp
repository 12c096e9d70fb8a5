#include "c/datatypes/datatype_object.hpp"

#include "api/datatypes.hpp"
#include "c/datatypes/contents.hpp"
#include "datatype/constructors.hpp"

namespace transom::shim {
namespace {

// Linux maps nothing below this address.
constexpr MPI_Aint first_valid_address = 4096;

}  // namespace

void publish_predefined_datatypes() {
  for (int index = 0; index < datatype::predefined_index_limit; ++index) {
    const datatype::Datatype *type = datatype::predefined_at(index);
    const auto handle = reinterpret_cast<MPI_Datatype>(number_of(MPI_DATATYPE_NULL) + index);
    if (type == nullptr || find(handle) != nullptr) continue;
    const datatype::DatatypePtr uncounted(std::shared_ptr<void>(), type);
    auto object = std::make_shared<DatatypeObject>(uncounted, nullptr, handle);
    object->labels.name = type->description();
    publish_predefined(handle, std::move(object));
  }
}

void check_buffer(const void *address, MPI_Count count, const datatype::Datatype &type,
                  const char *parameter) {
  if (!type.is_committed()) {
    fail(ErrorClass::type, "the datatype of ", parameter,
         " is not committed: call MPI_Type_commit");
  }
  const datatype::Span span = datatype::span_of(type, count);
  if (span.first == span.end) return;
  if (address == MPI_IN_PLACE) fail(ErrorClass::buffer, parameter, " may not be MPI_IN_PLACE here");
  if (address == MPI_BOTTOM && span.first < first_valid_address) {
    fail(ErrorClass::buffer, parameter, " is a null pointer, but must hold ", count * type.size(),
         " bytes (", count, " of ", type.description(), ")");
  }
}

void type_commit(MPI_Datatype *datatype) { lookup(*datatype, "datatype").type().commit(); }

void type_dup(MPI_Datatype oldtype, MPI_Datatype *newtype) {
  const DatatypeObject &original = lookup(oldtype, "oldtype");
  Contents contents(MPI_COMBINER_DUP, false);
  contents.add_type(original);
  MPI_Datatype copy = publish_derived(datatype::duplicate(original.type()), std::move(contents));
  *newtype = MPI_DATATYPE_NULL;
  copy_attributes(oldtype, copy);
  *newtype = copy;
}

void type_free(MPI_Datatype *datatype) {
  const DatatypeObject &object = lookup(*datatype, "datatype");
  if (object.permanent_handle != MPI_DATATYPE_NULL) {
    fail(ErrorClass::type, object.type().description(), " is predefined, and cannot be freed");
  }
  delete_attributes(*datatype);
  retire(datatype);
}

}  // namespace transom::shim
