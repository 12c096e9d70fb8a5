#include "bytes.hpp"
#include "objects.hpp"

namespace transom::python {
namespace {

using namespace py::literals;

struct Buffer : Bytes {
  int exports = 0;
};

py::handle buffer_class;

Buffer over(std::uintptr_t address, std::int64_t size, py::object owner, bool is_readonly) {
  Buffer memory;
  memory.address = reinterpret_cast<char *>(address);
  memory.size = size;
  memory.owner = std::move(owner);
  memory.datatype = MPI_BYTE;
  memory.is_readonly = is_readonly;
  return memory;
}

Buffer view_of(py::handle object, const char *name, bool is_written) {
  const Bytes bytes(object, name, is_written ? Access::write : Access::read);
  const auto address = reinterpret_cast<std::uintptr_t>(bytes.address);
  return over(address, bytes.size, bytes.owner, bytes.is_readonly);
}

// A released buffer keeps its owner until its last export ends.
void drop_owner_if_unused(Buffer &memory) {
  if (memory.address == nullptr && memory.exports == 0) memory.owner = py::object();
}

// pybind11's own buffer protocol does not tell when an export ends.
void add_buffer_protocol(PyHeapTypeObject *type) {
  type->ht_type.tp_as_buffer = &type->as_buffer;
  type->as_buffer.bf_getbuffer = [](PyObject *self, Py_buffer *view, int flags) {
    auto &memory = py::handle(self).cast<Buffer &>();
    const int result =
        PyBuffer_FillInfo(view, self, memory.address, memory.size, memory.is_readonly, flags);
    if (result == 0) ++memory.exports;
    return result;
  };
  type->as_buffer.bf_releasebuffer = [](PyObject *self, Py_buffer * /*view*/) {
    auto &memory = py::handle(self).cast<Buffer &>();
    --memory.exports;
    drop_owner_if_unused(memory);
  };
}

}  // namespace

const Bytes *as_buffer(py::handle object) {
  return is_instance(object, buffer_class) ? object.cast<Buffer *>() : nullptr;
}

py::object new_buffer(void *address, std::int64_t size, py::object owner) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  return py::cast(over(start, size, std::move(owner), false));
}

void add_buffer_class(py::module_ &module) {
  const auto address = [](const Buffer &self) { return std::uintptr_t(self.address); };
  const auto owner = [](const Buffer &self) { return self.owner ? self.owner : py::none(); };
  const auto release = [](Buffer &self) {
    static_cast<Bytes &>(self) = over(0, 0, self.owner, false);
    drop_owner_if_unused(self);
  };
  py::class_<Buffer> type(module, "buffer", py::custom_type_setup(add_buffer_protocol),
                          "A range of bytes. It keeps the object that owns them alive.");
  buffer_class = type;
  type.def(py::init([] { return over(0, 0, {}, false); }))
      .def(py::init([](const py::handle buf) {
        if (buf.is_none()) fail(PyExc_TypeError, "%s: expected a buffer, not None", "buf");
        return view_of(buf, "buf", false);
      }))
      .def_static("_of", view_of)
      .def_static("_over", over, "address"_a, "nbytes"_a, "owner"_a, "readonly"_a = false)
      .def_property_readonly("address", address, "Of the first byte.")
      .def_readonly("nbytes", &Buffer::size, "The length in bytes.")
      .def_readonly("readonly", &Buffer::is_readonly)
      .def_property_readonly("_owner", owner)
      .def("release", release, "Empties the buffer. Views made earlier stay valid.")
      .attr("__module__") = "transom.MPI";
}

}  // namespace transom::python
