#include "io/open_window.hpp"

#include "rma/lifecycle.hpp"
#include "rma/window.hpp"

namespace transom::io {

using Completion = rma::Window::Completion;

OpenWindow::OpenWindow(comm::Communicator &communicator, std::int64_t bytes, std::string name)
    : window_(std::make_shared<rma::Window>(
          communicator, rma::WindowSpec{.flavour = rma::Flavour::allocated, .size = bytes})) {
  window_->set_name(std::move(name));
  window_->lock_all(true);
}

std::byte *OpenWindow::data() const { return static_cast<std::byte *>(window_->base()); }

void OpenWindow::put(const datatype::Buffer &data, int rank, std::int64_t displacement,
                     const datatype::Datatype &place) {
  window_->issue({rma::Action::put, rank, displacement, 1, &place, data});
}

void OpenWindow::get(const datatype::Buffer &data, int rank, std::int64_t displacement,
                     const datatype::Datatype &place) {
  window_->issue({rma::Action::get, rank, displacement, 1, &place, {}, data});
}

void OpenWindow::flush() { window_->flush_all(Completion::remote); }

std::int64_t OpenWindow::fetch_and_apply(datatype::Operation operation, std::int64_t operand,
                                         int rank, std::int64_t displacement) {
  const datatype::Datatype &type = datatype::int64_type();
  std::int64_t old = 0;
  window_->issue({rma::Action::get_accumulate,
                  rank,
                  displacement,
                  1,
                  &type,
                  {&operand, 1, type},
                  {&old, 1, type},
                  operation});
  if (!window_->try_flush(rank, Completion::remote)) window_->flush(rank, Completion::remote);
  return old;
}

void OpenWindow::close() {
  window_->unlock_all();
  window_->close();
}

void OpenWindow::abandon() { rma::abandon(std::move(window_)); }

}  // namespace transom::io
