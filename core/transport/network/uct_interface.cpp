#ifdef TRANSOM_UCX_LIBRARY

#include "transport/network/uct_interface.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace transom::transport {

UctInterface::~UctInterface() {
  if (iface != nullptr) ucx.uct_iface_close(iface);
  if (worker != nullptr) ucx.uct_worker_destroy(worker);
  if (domain != nullptr) ucx.uct_md_close(domain);
  if (async_ != nullptr) ucx.ucs_async_context_destroy(async_);
}

/// UCT promises no stable binary interface. What is used here is the same from 1.13 to 1.22.
bool UctInterface::has_known_layouts() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  ucx.ucp_get_version(&major, &minor, &release);
  const auto is_compared = [](unsigned first, unsigned second) {
    return first == 1 && second >= 13 && second <= 22;
  };
  is_version_of_build_ = major == UCP_API_MAJOR && minor == UCP_API_MINOR;
  return is_version_of_build_ ||
         (is_compared(major, minor) && is_compared(UCP_API_MAJOR, UCP_API_MINOR));
}

bool UctInterface::open_in_domain(const char *name, const std::string &transport,
                                  const std::string &device, uct_iface_params_t parameters) {
  uct_md_config_t *domain_config = nullptr;
  if (ucx.uct_md_config_read(component, nullptr, nullptr, &domain_config) != UCS_OK) return false;
  // Older versions keep a cache of their own here, which would not see the program's munmap.
  ucx.uct_config_modify(domain_config, "REG_METHODS", "direct");
  // Only with strict ordering does a flush's read push all earlier writes into memory.
  ucx.uct_config_modify(domain_config, "PCI_RELAXED_ORDERING", "no");
  const ucs_status_t status = ucx.uct_md_open(component, name, domain_config, &domain);
  ucx.uct_config_release(domain_config);
  if (status != UCS_OK) return false;

  uct_tl_resource_desc_t *resources = nullptr;
  unsigned count = 0;
  uct_iface_config_t *config = nullptr;
  if (ucx.uct_md_query_tl_resources(domain, &resources, &count) == UCS_OK) {
    const auto *found = std::find_if(resources, resources + count, [&](const auto &resource) {
      return resource.tl_name == transport && (device.empty() || resource.dev_name == device);
    });
    if (found != resources + count &&
        ucx.uct_md_iface_config_read(domain, found->tl_name, nullptr, nullptr, &config) == UCS_OK) {
      if (transport.starts_with("rc_")) {
        // It receives no message, and its buffers count against `ulimit -l`.
        ucx.uct_config_modify(config, "RX_QUEUE_LEN", "32");
        ucx.uct_config_modify(config, "RX_BUFS_GROW", "32");
        ucx.uct_config_modify(config, "TX_BUFS_GROW", "64");
      }
      parameters.mode.device = {found->tl_name, found->dev_name};
      if (ucx.uct_iface_open(domain, worker, &parameters, config, &iface) != UCS_OK)
        iface = nullptr;
      ucx.uct_config_release(config);
    }
    ucx.uct_release_tl_resource_list(resources);
  }
  if (iface == nullptr) ucx.uct_md_close(std::exchange(domain, nullptr));
  return iface != nullptr;
}

bool UctInterface::open(const std::string &transport, const std::string &device,
                        uct_error_handler_t on_error, void *argument) {
  if (!has_known_layouts()) return false;
  if (worker == nullptr &&
      (ucx.ucs_async_context_create(UCS_ASYNC_MODE_THREAD_SPINLOCK, &async_) != UCS_OK ||
       ucx.uct_worker_create(async_, UCS_THREAD_MODE_SERIALIZED, &worker) != UCS_OK)) {
    return false;
  }
  uct_iface_params_t parameters{};
  parameters.field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE |
                          UCT_IFACE_PARAM_FIELD_ERR_HANDLER | UCT_IFACE_PARAM_FIELD_ERR_HANDLER_ARG;
  parameters.open_mode = UCT_IFACE_OPEN_MODE_DEVICE;
  parameters.err_handler = on_error;
  parameters.err_handler_arg = argument;

  // An adapter's port "mlx5_0:1" is in the domain "mlx5_0". Other transports name their own.
  const std::string wanted =
      transport.starts_with("rc_") ? device.substr(0, device.rfind(':')) : transport;
  uct_component_h *components = nullptr;
  unsigned count = 0;
  if (ucx.uct_query_components(&components, &count) != UCS_OK) return false;
  for (unsigned index = 0; index < count && iface == nullptr; ++index) {
    component = components[index];
    uct_component_attr_t listing{};
    listing.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT;
    if (ucx.uct_component_query(component, &listing) != UCS_OK) continue;
    std::vector<uct_md_resource_desc_t> domains(listing.md_resource_count);
    listing.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
    listing.md_resources = domains.data();
    if (domains.empty() || ucx.uct_component_query(component, &listing) != UCS_OK) continue;
    if (std::ranges::any_of(domains, [&](const auto &each) { return each.md_name == wanted; }))
      open_in_domain(wanted.c_str(), transport, device, parameters);
  }
  ucx.uct_release_component_list(components);
  if (iface == nullptr) return false;
  ucx.check(ucx.uct_md_query(domain, &domain_attributes), "describe a device");
  ucx.check(ucx.uct_iface_query(iface, &attributes), "describe a device");
  uct_iface_progress_enable(iface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
  return true;
}

}  // namespace transom::transport

#endif
