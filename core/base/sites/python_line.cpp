#include <dlfcn.h>

#include <map>
#include <string_view>
#include <utility>

#include "base/sites/interpreters.hpp"
#include "base/text.hpp"

namespace transom::sites {
namespace {

/// Parts of Python's stable ABI, with every object as an untyped pointer.
struct Python {
  bool is_whole = true;

  template <class Function>
  Function *find(const char *name) {
    void *symbol = dlsym(RTLD_DEFAULT, name);
    is_whole = is_whole && symbol != nullptr;
    return reinterpret_cast<Function *>(symbol);
  }

  int (*is_initialized)() = find<int()>("Py_IsInitialized");
  int (*lock)() = find<int()>("PyGILState_Ensure");
  void (*unlock)(int) = find<void(int)>("PyGILState_Release");
  void *(*borrow_frame)() = find<void *()>("PyEval_GetFrame");
  void *(*frame_back)(void *) = find<void *(void *)>("PyFrame_GetBack");
  void *(*frame_code)(void *) = find<void *(void *)>("PyFrame_GetCode");
  int (*frame_line)(void *) = find<int(void *)>("PyFrame_GetLineNumber");
  void *(*attribute)(void *,
                     const char *) = find<void *(void *, const char *)>("PyObject_GetAttrString");
  void *(*encode_path)(void *) = find<void *(void *)>("PyUnicode_EncodeFSDefault");
  char *(*characters)(void *) = find<char *(void *)>("PyBytes_AsString");
  void (*clear_error)() = find<void()>("PyErr_Clear");
  void (*hold)(void *) = find<void(void *)>("Py_IncRef");
  void (*drop)(void *) = find<void(void *)>("Py_DecRef");

  std::string text_of(void *object, const char *name) const {
    void *value = attribute(object, name);
    void *bytes = value != nullptr ? encode_path(value) : nullptr;
    std::string result = bytes != nullptr ? characters(bytes) : "?";
    if (bytes == nullptr) clear_error();
    drop(bytes);
    drop(value);
    return result;
  }
};

struct PythonCode {
  std::string file;
  std::string function;
  std::map<int, std::string> lines;
};

/// The interpreter's lock guards the result.
PythonCode &code_of(const Python &python, void *frame) {
  static auto *const known = new std::map<void *, PythonCode>;
  void *code = python.frame_code(frame);
  if (const auto found = known->find(code); found != known->end()) {
    python.drop(code);
    return found->second;
  }
  // The reference is kept, so that no other code object gets the address.
  PythonCode made{python.text_of(code, "co_filename"), python.text_of(code, "co_name"), {}};
  return known->emplace(code, std::move(made)).first->second;
}

}  // namespace

const std::string *python_line(const char *extension) {
  static const Python python;
  if (!python.is_whole || python.is_initialized() == 0) return nullptr;
  const std::string_view path = extension;
  const std::string_view package = path.substr(0, path.rfind('/') + 1);
  const int state = python.lock();
  const std::string *line = nullptr;
  void *frame = python.borrow_frame();
  python.hold(frame);
  while (frame != nullptr && line == nullptr) {
    PythonCode &code = code_of(python, frame);
    if (!code.file.starts_with(package) && !code.file.ends_with("/contextlib.py")) {
      const int number = python.frame_line(frame);
      std::string &known = code.lines[number];
      if (known.empty()) known = text(code.file, ':', number, " in ", code.function);
      line = &known;
    }
    python.drop(std::exchange(frame, line == nullptr ? python.frame_back(frame) : nullptr));
  }
  python.unlock(state);
  return line;
}

}  // namespace transom::sites
