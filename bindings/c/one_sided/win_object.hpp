#pragma once

#include <memory>
#include <mutex>

#include "c/attributes/attributes.hpp"
#include "c/groups/group_object.hpp"
#include "c/handles.hpp"
#include "c/info/info_object.hpp"
#include "rma/window.hpp"

namespace transom::shim {

struct WinObject {
  WinObject(comm::Communicator &communicator, const rma::WindowSpec &spec);

  rma::Window window;
  Labels labels;
  /// Null means MPI_ERRORS_ARE_FATAL.
  std::shared_ptr<ErrhandlerObject> errhandler;
  SessionBuffer session_buffer;

  std::mutex hints_mutex;
  InfoObject hints;

  /// The value of MPI_WIN_BASE or one of its kin. False for any other key.
  bool get_predefined_attribute(int keyval, void **value);
  /// Tells the core, whose reports show the name.
  void on_renamed() { window.set_name(labels.name); }

 private:
  // The predefined attributes are pointers to these.
  MPI_Aint size_;
  int unit_;
  int flavour_;
  int model_ = MPI_WIN_UNIFIED;
};

/// Part of MPI_Finalize: drops the windows that the program never freed.
void abandon_windows();

}  // namespace transom::shim
