#include "bytes.hpp"

#include "arguments.hpp"

namespace transom::python {

// The layouts of DLPack 1.
struct Tensor {
  void *data;
  std::int32_t device_type, device_id, rank;
  std::uint8_t type_code, bits;
  std::uint16_t lanes;
  const std::int64_t *shape, *strides;  // in items; null strides mean C order
  std::uint64_t byte_offset;
};

namespace {

struct VersionedTensor {
  std::uint32_t major_version, minor_version;
  void *context, *deleter;
  std::uint64_t flags;
  Tensor tensor;
};

constexpr std::uint64_t readonly_or_copied = 1 | 2;

// The CPU, and memory that CUDA or ROCm pinned or manages.
bool is_on_host(std::int32_t device_type) {
  return device_type == 1 || device_type == 3 || device_type == 11 || device_type == 13;
}

bool is_contiguous(const Tensor &tensor, bool in_c_order) {
  std::int64_t expected = 1;
  for (int i = 0; i < tensor.rank; ++i) {
    const int axis = in_c_order ? tensor.rank - 1 - i : i;
    if (tensor.shape[axis] > 1 && tensor.strides[axis] != expected) return false;
    expected *= tensor.shape[axis];
  }
  return true;
}

char code_of_tensor(const Tensor &tensor, std::int64_t item_size) {
  constexpr std::string_view kinds = "iuf-ycb";
  const char kind = tensor.type_code < kinds.size() ? kinds[tensor.type_code] : '-';
  if (tensor.lanes == 2 && kind == 'f') return code_of('c', item_size);  // too wide for one lane
  if (tensor.lanes != 1) return 0;
  return kind == bfloat16_code && item_size == 2 ? kind : code_of(kind, item_size);
}

py::object export_capsule(py::handle object, const char *name) try {
  try {
    return object.attr("__dlpack__")(py::arg("max_version") = py::make_tuple(1, 0));
  } catch (const py::error_already_set &error) {
    if (!error.matches(PyExc_TypeError)) throw;
    return object.attr("__dlpack__")();  // a producer from before DLPack 1
  }
} catch (py::error_already_set &error) {
  error.restore();
  blame(name);
}

bool holds_objects(std::string_view format) {
  // The names of a structure's fields stand between colons.
  bool is_in_name = false;
  for (const char letter : format) {
    if (letter == ':') is_in_name = !is_in_name;
    if (letter == 'O' && !is_in_name) return true;
  }
  return false;
}

int export_special_address(PyObject *self, Py_buffer *view, int flags) {
  return PyBuffer_FillInfo(view, self, PyLong_AsVoidPtr(self), 0, 0, flags);
}

}  // namespace

void add_special_address(py::module_ &module, const char *name, void *address,
                         const char *type_name, const char *summary) {
  PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void *>(export_special_address)},
                         {Py_tp_doc, const_cast<char *>(summary)},
                         {}};
  PyType_Spec spec{type_name, 0, 0, Py_TPFLAGS_DEFAULT, slots};
  const py::handle integer = reinterpret_cast<PyObject *>(&PyLong_Type);
  const py::object type = take(PyType_FromSpecWithBases(&spec, integer.ptr()));
  type.attr("__new__") = py::cpp_function(
      [=](py::handle own) { return integer.attr("__new__")(own, std::uintptr_t(address)); });
  for (const char *method : {"__repr__", "__reduce__"})
    type.attr(method) = py::cpp_function([=] { return name; });
  module.attr(type.attr("__name__")) = type;
  module.attr(name) = type();
}

char Bytes::foreign_code(PyObject *scalar_type) {
  const std::string_view name = reinterpret_cast<PyTypeObject *>(scalar_type)->tp_name;
  return name.ends_with("bfloat16") ? bfloat16_code : '\0';
}

void Bytes::acquire(py::handle object, const char *name, Access access) {
  if (acquire_array(object, access) >= 0) return;
  const PyBufferProcs *exporter = Py_TYPE(object.ptr())->tp_as_buffer;
  is_sentinel = exporter != nullptr && exporter->bf_getbuffer == export_special_address;
  if (object.is_none() || is_sentinel) {
    address = is_sentinel ? static_cast<char *>(PyLong_AsVoidPtr(object.ptr())) : nullptr;
    datatype = MPI_BYTE;
  } else if (const Bytes *buffer = as_buffer(object)) {
    *this = *buffer;
  } else if (PyObject_CheckBuffer(object.ptr()) != 0) {
    acquire_exported(object, name);
  } else if (py::hasattr(object, "__dlpack__")) {
    acquire_dlpack(object, name);
  } else if (py::hasattr(object, "__cuda_array_interface__")) {
    const auto managed = py::module_::import("transom.MPI._managed_memory");
    acquire(managed.attr("view_on_host")(object, name), name, access);
  } else {
    fail(PyExc_TypeError, "%s: expected a buffer or a DLPack array, not %s", name,
         Py_TYPE(object.ptr())->tp_name);
  }
  if (access == Access::write && is_readonly) {
    fail(PyExc_BufferError, "%s: the buffer is read-only, but this call writes to it", name);
  }
}

void Bytes::acquire_exported(py::handle object, const char *name) {
  owner = take(PyMemoryView_FromObject(object.ptr()), name);
  const Py_buffer &view = *PyMemoryView_GET_BUFFER(owner.ptr());
  if (PyBuffer_IsContiguous(&view, 'A') == 0) {
    // Programs written for mpi4py catch the class that the exporter would have raised.
    fail(is_numpy_array(object) ? PyExc_ValueError : PyExc_BufferError,
         "%s: the buffer is not contiguous", name);
  }
  const std::string_view format = view.format;
  if (holds_objects(format)) {
    fail(PyExc_TypeError, "%s: the buffer holds Python objects; pickle it with a lower-case method",
         name);
  }
  address = static_cast<char *>(view.buf);
  size = view.len;
  is_readonly = view.readonly != 0;
  code = code_of_format(format, view.itemsize);
  datatype = element_of(code).datatype;
  if (PyBytes_Check(object.ptr()) || PyByteArray_Check(object.ptr())) {
    datatype = MPI_BYTE;
  } else if (format == "c" || format == "s" || format == "1s") {
    datatype = MPI_CHAR;
  } else if ((format == "w" || format == "1w") && view.itemsize == sizeof(wchar_t)) {
    datatype = MPI_WCHAR;
  }
}

const Tensor &Bytes::acquire_dlpack(py::handle object, const char *name) {
  // The capsule stays unconsumed, so that its own destructor gives the tensor back. That may be
  // Python code, which pybind11's capsule shields from an exception on its way to the caller.
  const py::object capsule = export_capsule(object, name);
  const void *both = py::make_tuple(object, capsule).release().ptr();
  owner = py::capsule(both, [](void *held) { Py_DECREF(held); });
  const Tensor *tensor = nullptr;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
    const auto *versioned = py::capsule(capsule).get_pointer<VersionedTensor>();
    if (versioned->major_version != 1) {
      fail(PyExc_BufferError, "%s: DLPack version %u is unknown", name, versioned->major_version);
    }
    is_readonly = (versioned->flags & readonly_or_copied) != 0;
    tensor = &versioned->tensor;
  } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) {
    tensor = py::capsule(capsule).get_pointer<Tensor>();
  } else {
    fail(PyExc_BufferError, "%s: __dlpack__ gave %R, not a tensor", name, capsule.ptr());
  }
  if (!is_on_host(tensor->device_type)) {
    fail(PyExc_BufferError, "%s: the array is on DLPack device type %d, not in host memory", name,
         tensor->device_type);
  }
  if (tensor->rank < 0 || (tensor->rank > 0 && tensor->shape == nullptr)) {
    fail(PyExc_BufferError, "%s: the DLPack tensor has no valid shape", name);
  }
  size = (tensor->bits * tensor->lanes + 7) / 8;
  code = code_of_tensor(*tensor, size);
  datatype = element_of(code).datatype;
  for (int axis = 0; axis < tensor->rank; ++axis) {
    if (tensor->shape[axis] < 0) fail(PyExc_BufferError, "%s: axis %d is negative", name, axis);
    size *= tensor->shape[axis];
  }
  if (size > 0 && tensor->strides != nullptr && !is_contiguous(*tensor, true) &&
      !is_contiguous(*tensor, false)) {
    fail(PyExc_BufferError, "%s: the buffer is not contiguous", name);
  }
  address = static_cast<char *>(tensor->data) + tensor->byte_offset;
  return *tensor;
}

py::tuple view_tensor(py::handle object, const char *name) {
  Bytes bytes;
  const Tensor &tensor = bytes.acquire_dlpack(object, name);
  if (bytes.is_readonly) fail(PyExc_ValueError, "%s: it must be writable", name);
  return py::make_tuple(
      new_buffer(bytes.address, bytes.size, bytes.owner), bytes.code,
      to_list<std::int64_t>({tensor.shape, tensor.shape + tensor.rank}, tensor.rank),
      tensor.strides == nullptr || is_contiguous(tensor, true));
}

}  // namespace transom::python
