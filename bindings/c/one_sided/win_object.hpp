#pragma once

#include <memory>

#include "c/attributes/attributes.hpp"
#include "c/handles.hpp"

namespace transom::shim {

struct WinObject {
  Labels labels;
  /// Null means MPI_ERRORS_ARE_FATAL.
  std::shared_ptr<ErrhandlerObject> errhandler;

  /// The value of MPI_WIN_BASE or one of its kin. False for any other key.
  bool get_predefined_attribute(int keyval, void **value);
  /// Tells the core, whose reports show the name.
  void on_renamed();
};

/// Part of MPI_Finalize: drops the windows that the program never freed.
void abandon_windows();

}  // namespace transom::shim
