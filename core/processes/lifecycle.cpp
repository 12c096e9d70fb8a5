#include "processes/lifecycle.hpp"

#include "comm/lifecycle.hpp"
#include "processes/bridge.hpp"
#include "processes/names.hpp"
#include "processes/port.hpp"

namespace transom::processes {
namespace {

bootstrap::Bootstrap *the_launcher = nullptr;
comm::CommunicatorPtr the_parent;

}  // namespace

void start(bootstrap::Bootstrap &launcher) {
  the_launcher = &launcher;
  const std::string port = launcher.parent_port();
  if (port.empty()) return;
  the_parent = link_through(comm::world(), 0, ErrorClass::spawn,
                            [&] { return call_port(port, std::nullopt); });
}

void stop() {
  close_all_ports();
  withdraw_name_files();
}

bootstrap::Bootstrap &launcher() { return *the_launcher; }

comm::CommunicatorPtr take_parent() { return std::move(the_parent); }

}  // namespace transom::processes
