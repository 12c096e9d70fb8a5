#include "bytes.hpp"

#include <string_view>

#include "memory.hpp"

namespace transom::python {
namespace {

// The layouts of DLPack 1.
struct Tensor {
  void *data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t rank;
  std::uint8_t type_code;
  std::uint8_t bits;
  std::uint16_t lanes;
  const std::int64_t *shape;
  const std::int64_t *strides;  // in items; null means C order
  std::uint64_t byte_offset;
};

struct VersionedTensor {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  void *context;
  void (*deleter)(VersionedTensor *);
  std::uint64_t flags;
  Tensor tensor;
};

constexpr std::uint64_t readonly_flag = 1;
constexpr std::uint64_t copied_flag = 2;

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

Ref export_capsule(PyObject *object, const char *name) {
  const Ref method = Ref::take(PyObject_GetAttrString(object, "__dlpack__"));
  const Ref keywords = Ref::take(Py_BuildValue("{s:(ii)}", "max_version", 1, 0));
  PyObject *capsule = PyObject_VectorcallDict(method.get(), nullptr, 0, keywords.get());
  if (capsule == nullptr && PyErr_ExceptionMatches(PyExc_TypeError) != 0) {
    PyErr_Clear();  // a producer from before DLPack 1
    capsule = PyObject_CallNoArgs(method.get());
  }
  if (capsule == nullptr) blame(name);
  return Ref::take(capsule);
}

// The capsule stays unconsumed, so that its own destructor gives the tensor back. That may be
// Python code, which must not see an exception on its way to the caller.
struct ExportedTensor {
  Ref array;
  Ref capsule;

  ~ExportedTensor() {
    PyObject *type = nullptr;
    PyObject *value = nullptr;
    PyObject *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    capsule = Ref();
    PyErr_Restore(type, value, traceback);
  }
};

bool is_sentinel_object(PyObject *object) {
  if (PyObject_TypeCheck(object, memory_type) == 0) return false;
  return reinterpret_cast<MemoryObject *>(object)->owner == Py_Ellipsis;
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

}  // namespace

void Bytes::acquire(PyObject *object, const char *name, Access access) {
  if (acquire_array(object, access) >= 0) return;
  if (object == Py_None) {
    datatype = MPI_BYTE;
  } else if (is_sentinel_object(object)) {
    address = reinterpret_cast<MemoryObject *>(object)->address;
    is_sentinel = true;
  } else if (PyObject_CheckBuffer(object) != 0) {
    acquire_exported(object, name);
  } else if (PyObject_HasAttrString(object, "__dlpack__") != 0) {
    acquire_dlpack(object, name);
  } else if (PyObject_HasAttrString(object, "__cuda_array_interface__") != 0) {
    const Ref view = import_name("transom.MPI._managed_memory", "view_on_host");
    acquire(Ref::take(PyObject_CallFunction(view.get(), "Os", object, name)).get(), name, access);
  } else {
    fail(PyExc_TypeError, "%s: expected a buffer or a DLPack array, not %s", name,
         Py_TYPE(object)->tp_name);
  }
  if (access == Access::write && is_readonly) {
    fail(PyExc_BufferError, "%s: the buffer is read-only, but this call writes to it", name);
  }
}

void Bytes::acquire_exported(PyObject *object, const char *name) {
  PyObject *exported = PyMemoryView_FromObject(object);
  if (exported == nullptr) blame(name);
  owner = Ref::take(exported);
  const Py_buffer &view = *PyMemoryView_GET_BUFFER(exported);
  if (PyBuffer_IsContiguous(&view, 'A') == 0) {
    // Programs written for mpi4py catch the class that the exporter would have raised.
    fail(Py_IS_TYPE(object, numpy_array_type) ? PyExc_ValueError : PyExc_BufferError,
         "%s: the buffer is not contiguous", name);
  }
  if (holds_objects(view.format)) {
    fail(PyExc_TypeError, "%s: the buffer holds Python objects; pickle it with a lower-case method",
         name);
  }
  address = static_cast<char *>(view.buf);
  size = view.len;
  is_readonly = view.readonly != 0;
  code = code_of_format(view.format, view.itemsize);
  datatype = element_of(code).datatype;
  const std::string_view format = view.format;
  if (PyBytes_Check(object) || PyByteArray_Check(object) ||
      PyObject_TypeCheck(object, memory_type)) {
    datatype = MPI_BYTE;
  } else if (format == "c" || format == "s" || format == "1s") {
    datatype = MPI_CHAR;
  } else if ((format == "w" || format == "1w") && view.itemsize == sizeof(wchar_t)) {
    datatype = MPI_WCHAR;
  }
}

void Bytes::acquire_dlpack(PyObject *object, const char *name) {
  auto *exported = new ExportedTensor{Ref::share(object), export_capsule(object, name)};
  owner = own(exported);
  const Ref &capsule = exported->capsule;
  const Tensor *tensor = nullptr;
  if (PyCapsule_IsValid(capsule.get(), "dltensor_versioned") != 0) {
    const auto *versioned =
        static_cast<VersionedTensor *>(PyCapsule_GetPointer(capsule.get(), "dltensor_versioned"));
    if (versioned->major_version != 1) {
      fail(PyExc_BufferError, "%s: DLPack version %u is unknown", name, versioned->major_version);
    }
    is_readonly = (versioned->flags & (readonly_flag | copied_flag)) != 0;
    tensor = &versioned->tensor;
  } else if (PyCapsule_IsValid(capsule.get(), "dltensor") != 0) {
    tensor = static_cast<Tensor *>(PyCapsule_GetPointer(capsule.get(), "dltensor"));
  } else {
    fail(PyExc_BufferError, "%s: __dlpack__ gave %R, not a tensor", name, capsule.get());
  }
  if (!is_on_host(tensor->device_type)) {
    fail(PyExc_BufferError, "%s: the array is on DLPack device type %d, not in host memory", name,
         tensor->device_type);
  }
  if (tensor->rank < 0 || (tensor->rank > 0 && tensor->shape == nullptr)) {
    fail(PyExc_BufferError, "%s: the DLPack tensor has no valid shape", name);
  }
  const std::int64_t item_size = (tensor->bits * tensor->lanes + 7) / 8;
  size = item_size;
  for (int axis = 0; axis < tensor->rank; ++axis) {
    if (tensor->shape[axis] < 0) fail(PyExc_BufferError, "%s: axis %d is negative", name, axis);
    size *= tensor->shape[axis];
  }
  if (size > 0 && tensor->strides != nullptr && !is_contiguous(*tensor, true) &&
      !is_contiguous(*tensor, false)) {
    fail(PyExc_BufferError, "%s: the buffer is not contiguous", name);
  }
  address = static_cast<char *>(tensor->data) + tensor->byte_offset;
  constexpr std::string_view kinds = "iuf--cb";
  if (tensor->lanes == 1 && tensor->type_code < kinds.size()) {
    code = code_of(kinds[tensor->type_code], item_size);
  } else if (tensor->lanes == 2 && tensor->type_code == kinds.find('f')) {
    code = code_of('c', item_size);  // how 256 bits, too many for one lane, are spelt
  }
  datatype = element_of(code).datatype;
}

}  // namespace transom::python
