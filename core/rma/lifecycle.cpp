#include "rma/lifecycle.hpp"

#include "rma/window.hpp"

namespace transom::rma {
namespace {

std::vector<std::shared_ptr<Window>> &abandoned() {
  static auto *windows = new std::vector<std::shared_ptr<Window>>;
  return *windows;
}

}  // namespace

void start() { Inbox::start(); }

void abandon(std::shared_ptr<Window> window) {
  window->abandon();
  abandoned().push_back(std::move(window));
}

void stop() {
  // A program may still read an allocated window's memory, as other libraries let it.
  static auto *kept = new std::vector<std::shared_ptr<void>>;
  for (const auto &window : abandoned()) kept->push_back(window->hold_memory());
  abandoned().clear();
}

}  // namespace transom::rma
