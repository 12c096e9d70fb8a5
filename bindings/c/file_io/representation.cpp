#include "c/file_io/representation.hpp"

#include <list>
#include <mutex>

#include "api/file_io.hpp"
#include "c/datatypes/rebuilding.hpp"
#include "datatype/external32.hpp"
#include "datatype/signature.hpp"
#include "datatype/transfer.hpp"

namespace transom::shim {
namespace {

using datatype::Buffer;
using datatype::Signature;
using Kind = Representation::Kind;

std::mutex representations_mutex;

std::list<Representation> &representations() {
  static auto *const all = new std::list<Representation>{
      {"native", Kind::native}, {"internal", Kind::native}, {"external32", Kind::external32}};
  return *all;
}

/// Needs the mutex. People write the predefined names in capitals too.
const Representation *find_representation(std::string_view name) {
  for (const Representation &each : representations()) {
    if (each.name == name || (each.kind != Kind::registered && each.name == normalised(name))) {
      return &each;
    }
  }
  return nullptr;
}

MPI_Datatype handle_of_primitive(const Signature &primitive) {
  for (int index = 0; index < datatype::predefined_index_limit; ++index) {
    const datatype::Datatype *type = datatype::predefined_at(index);
    if (type == nullptr || type->map().signature.get() != &primitive) continue;
    if (type->element() != primitive.element) continue;  // a pair of two such
    return reinterpret_cast<MPI_Datatype>(number_of(MPI_DATATYPE_NULL) + index);
  }
  fail(ErrorClass::internal, "a type holds a primitive that is not predefined");
}

std::int64_t stored_size(const Representation &representation, const Signature &primitive) {
  if (representation.kind == Kind::external32) return primitive.external_size;
  MPI_Datatype handle = handle_of_primitive(primitive);
  MPI_Aint extent = 0;
  const int code = representation.extent(handle, &extent, representation.extra_state);
  if (code == MPI_SUCCESS && extent > 0) return extent;
  fail(extent == MPI_UNDEFINED ? ErrorClass::value_too_large : ErrorClass::conversion,
       "the extent function of the representation '", representation.name, "' gave ",
       find(handle)->type().description(), " the extent ", extent, " and the error code ", code);
}

class ExternalConversion final : public io::Conversion {
 public:
  using Conversion::Conversion;

  void encode(const Buffer &memory, std::int64_t first, std::int64_t count,
              std::byte *to) override {
    datatype::pack_external(memory, first, count, to);
  }
  void decode(const Buffer &memory, std::int64_t first, std::int64_t count,
              std::byte *from) override {
    datatype::unpack_external(memory, first, count, from);
  }
};

class RegisteredConversion final : public io::Conversion {
 public:
  RegisteredConversion(const Representation &representation, const KeptType &type)
      : Conversion(representation.stored(type)), representation_(representation), type_(type) {}

  void encode(const Buffer &memory, std::int64_t first, std::int64_t count,
              std::byte *to) override {
    if (representation_.write.function != nullptr) {
      return call(representation_.write, "write", memory, first, count, to);
    }
    const datatype::Span span = unconverted(first, count);
    datatype::pack(memory, span.first, to, span.end - span.first);
  }

  void decode(const Buffer &memory, std::int64_t first, std::int64_t count,
              std::byte *from) override {
    if (representation_.read.function != nullptr) {
      return call(representation_.read, "read", memory, first, count, from);
    }
    const datatype::Span span = unconverted(first, count);
    datatype::unpack(memory, span.first, from, span.end - span.first);
  }

 private:
  /// Where some primitives lie in the packed stream, for MPI_CONVERSION_FN_NULL.
  datatype::Span unconverted(std::int64_t first, std::int64_t count) const {
    const auto span_in = [&](const datatype::Datatype &type) {
      const Signature &signature = *type.map().signature;
      return datatype::Span{bytes_of(signature, first), bytes_of(signature, first + count)};
    };
    const datatype::Span span = span_in(*type_.type);
    const datatype::Span in_file = span_in(stored());
    if (span.end - span.first == in_file.end - in_file.first) return span;
    fail(ErrorClass::conversion, "the representation '", representation_.name,
         "' has no conversion function, but its extents differ from those in memory");
  }

  void call(AnyCallback callback, const char *verb, const Buffer &memory, std::int64_t first,
            std::int64_t count, std::byte *stored) const {
    const TemporaryType type(type_);
    void *state = representation_.extra_state;
    // A batch is far too short to overflow an int.
    const int code =
        callback.is_large
            ? reinterpret_cast<MPI_Datarep_conversion_function_c *>(callback.function)(
                  memory.address, type.handle(), count, stored, first, state)
            : reinterpret_cast<MPI_Datarep_conversion_function *>(callback.function)(
                  memory.address, type.handle(), static_cast<int>(count), stored, first, state);
    if (code == MPI_SUCCESS) return;
    fail(ErrorClass::conversion, "the ", verb, " function of the representation '",
         representation_.name, "' returned the error code ", code);
  }

  const Representation &representation_;
  KeptType type_;
};

}  // namespace

const Representation &Representation::named(std::string_view name) {
  const std::lock_guard guard(representations_mutex);
  if (const Representation *found = find_representation(name)) return *found;
  fail(ErrorClass::unsupported_datarep, "datarep is '", name,
       "', which is not 'native', 'internal', 'external32' or a name from MPI_Register_datarep");
}

datatype::DatatypePtr Representation::stored(const KeptType &type) const {
  if (kind == Kind::native) return type.type;
  return rebuilt(type, [&](const Signature &primitive) { return stored_size(*this, primitive); });
}

std::shared_ptr<io::Conversion> Representation::conversion(const DatatypeObject &type) const {
  if (kind == Kind::native) return nullptr;
  if (kind == Kind::external32) return make_pooled<ExternalConversion>(stored(keep_type(type)));
  return make_pooled<RegisteredConversion>(*this, keep_type(type));
}

void register_datarep(const char *datarep, AnyCallback read_conversion_fn,
                      AnyCallback write_conversion_fn,
                      MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state) {
  require_pointer(dtype_file_extent_fn, "dtype_file_extent_fn");
  const std::string name(datarep);
  if (name.empty() || name.size() >= MPI_MAX_DATAREP_STRING) {
    fail(ErrorClass::argument, "datarep has ", name.size(), " characters, but must have from 1 to ",
         MPI_MAX_DATAREP_STRING - 1);
  }
  const std::lock_guard guard(representations_mutex);
  if (find_representation(name) != nullptr) {
    fail(ErrorClass::dup_datarep, "there is a representation '", name, "' already");
  }
  representations().push_back({name, Kind::registered, read_conversion_fn, write_conversion_fn,
                               dtype_file_extent_fn, extra_state});
}

}  // namespace transom::shim
