#pragma once

#include <uct/api/uct.h>

#include <array>
#include <string>

#include "transport/network/ucx_library.hpp"

namespace transom::transport {

/// One transport on one device, with all that UCT needs around it.
class UctInterface {
 public:
  UctInterface() = default;
  ~UctInterface();
  UctInterface(const UctInterface &) = delete;
  UctInterface &operator=(const UctInterface &) = delete;

  /// An empty name matches any device. If it returns false, nothing is open.
  bool open(const std::string &transport, const std::string &device, uct_error_handler_t on_error,
            void *argument);
  /// Returns true if anything happened. The worker's queue, which also runs clean-ups, is walked by
  /// inline code that suits only the version that this was built with.
  bool progress() const {
    return (is_version_of_build_ ? uct_worker_progress(worker) : uct_iface_progress(iface)) != 0;
  }

  UcxLibrary ucx;
  uct_component_h component = nullptr;
  uct_md_h domain = nullptr;
  uct_worker_h worker = nullptr;
  uct_iface_h iface = nullptr;
  uct_md_attr_t domain_attributes{};
  uct_iface_attr_t attributes{};
  /// A newer UCX than this was built with writes more attributes.
  std::array<std::byte, 256> room_for_more_attributes{};

 private:
  bool has_known_layouts();
  bool open_in_domain(const char *name, const std::string &transport, const std::string &device,
                      uct_iface_params_t parameters);

  bool is_version_of_build_ = false;
  ucs_async_context_t *async_ = nullptr;
};

}  // namespace transom::transport
