#include "rma/registry.hpp"

#include "rma/window.hpp"

namespace transom::rma::registry {
namespace {

struct Table final : transport::Receiver {
  void receive(const transport::Fragment &fragment) override {
    const auto header = fragment.header_as<Header>();
    if (header.window >= windows.size() || windows[header.window] == nullptr) {
      fail(ErrorClass::internal, "rank ", fragment.source,
           " addresses a window that does not exist");
    }
    windows[header.window]->receive(header, fragment);
  }

  std::vector<Window *> windows;
  std::vector<std::uint32_t> spare_ids;
};

Table &table() {
  static auto *instance = new Table;
  return *instance;
}

}  // namespace

void start() { transport::set_receiver(transport::Protocol::rma, table()); }

std::uint32_t add(Window &window) {
  auto &windows = table().windows;
  auto &spare_ids = table().spare_ids;
  if (spare_ids.empty()) {
    windows.push_back(&window);
    return static_cast<std::uint32_t>(windows.size() - 1);
  }
  const std::uint32_t id = spare_ids.back();
  spare_ids.pop_back();
  windows[id] = &window;
  return id;
}

void remove(std::uint32_t id) {
  table().windows[id] = nullptr;
  table().spare_ids.push_back(id);
}

}  // namespace transom::rma::registry
