#include <pybind11/pybind11.h>

#include "blocking.hpp"
#include "bytes.hpp"
#include "exit.hpp"
#include "indices.hpp"
#include "memory.hpp"
#include "requests.hpp"

namespace py = pybind11;
using namespace py::literals;
using namespace transom::python;

namespace {

void add_generated(py::module_ &module) {
  add_base_classes(module.ptr());
  if (PyModule_AddFunctions(module.ptr(), module_functions) != 0) throw PythonError{};
  for (const auto &[name, value] : integer_constants) module.attr(name) = value;
  py::list names;
  for (const char *name : public_names) names.append(name);
  module.attr("__all__") = names;
}

py::tuple describe_buffer(py::handle object, const char *name, bool is_written) {
  const Bytes bytes(object.ptr(), name, is_written ? Access::write : Access::read);
  const py::handle owner = bytes.owner.get() != nullptr ? bytes.owner.get() : Py_None;
  return py::make_tuple(reinterpret_cast<std::uintptr_t>(bytes.address), bytes.size,
                        bytes.is_readonly, owner);
}

std::int64_t merge_arrays(py::handle indices, py::handle values, std::int64_t item_size,
                          std::int64_t length, bool adds, py::handle out_indices,
                          py::handle out_values) {
  const Bytes keys(indices.ptr(), "indices", Access::read);
  const Bytes items(values.ptr(), "values", Access::read);
  const Bytes merged_keys(out_indices.ptr(), "out_indices", Access::write);
  const Bytes merged_items(out_values.ptr(), "out_values", Access::write);
  const IndexedValues input{
      .indices = {reinterpret_cast<std::int64_t *>(keys.address), keys.size / sizeof(std::int64_t)},
      .values = items.address,
      .value_stride = items.size == item_size ? 0 : item_size,
      .item_size = item_size,
      .length = length};
  const ReleasedGil released(is_slow(keys.size));
  return merge_repeats(input, adds ? items.code : '\0',
                       reinterpret_cast<std::int64_t *>(merged_keys.address), merged_items.address);
}

MPI_Comm_delete_attr_function *python_delete_function = nullptr;

int delete_while_python_runs(MPI_Comm comm, int keyval, void *value, void *state) {
  return has_interpreter_ended() ? MPI_SUCCESS : python_delete_function(comm, keyval, value, state);
}

std::uintptr_t guard_delete_function(std::uintptr_t address) {
  python_delete_function = reinterpret_cast<MPI_Comm_delete_attr_function *>(address);
  return reinterpret_cast<std::uintptr_t>(delete_while_python_runs);
}

// What the package's Python code needs besides MPI's own functions.
void add_helpers(py::module_ &module) {
  module.def("publish_class", [module = module.ptr()](const py::type &type) {
    publish_class(module, reinterpret_cast<PyTypeObject *>(type.ptr()));
  });
  module.def("describe_buffer", describe_buffer, "obj"_a, "name"_a, "writable"_a);
  module.def("merge_repeats", merge_arrays);
  module.def("status_address", [](py::handle status) {
    return reinterpret_cast<std::uintptr_t>(status_of(expect(status.ptr(), status_class, "self")));
  });
  module.def("abandon_request", [](py::handle request) {
    abandon_request(object_of(expect(request.ptr(), request_class, "self")));
    collect_abandoned_requests();
  });
  module.def("free_abandoned_requests", free_abandoned_requests);
  module.def("watch_exit", watch_exit);
  module.def("guard_delete_function", guard_delete_function);
  module.def("keep_for_good", [](py::handle object) { object.inc_ref(); });
  module.def("count_python_operators", [](int change) { python_operator_count += change; });
  module.def("end_blocked_calls_on_interrupt", end_blocked_calls_on_interrupt);
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.doc() = "The part of transom.MPI that is generated from the API description.";
  py::register_local_exception_translator([](std::exception_ptr error) {
    try {
      std::rethrow_exception(std::move(error));
    } catch (const PythonError &) {
      translate_exception();
    }
  });
  try {
    add_memory_type(module.ptr());
    add_generated(module);
  } catch (const PythonError &) {
    throw py::error_already_set();
  }
  add_helpers(module);
  GilUntilWait::install_hook();
}
