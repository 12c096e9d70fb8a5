#pragma once

#include <ucp/api/ucp.h>
#include <ucs/async/async_fwd.h>
#include <uct/api/uct.h>

#include "base/shared_library.hpp"

namespace transom::transport {

/// The functions of UCX, which only a job that spans hosts pays to load.
class UcxLibrary {
  SharedLibrary library_{"UCX",
                         "libucp.so.0",
                         TRANSOM_UCX_LIBRARY,
                         {"libucm.so.0", "libucs.so.0", "libuct.so.0"},
                         {"libibverbs.so.1", "librdmacm.so.1"}};

 public:
#define TRANSOM_UCX_FUNCTION(name) decltype(&::name) name = library_.find<decltype(::name)>(#name)
  TRANSOM_UCX_FUNCTION(ucp_am_send_nbx);
  TRANSOM_UCX_FUNCTION(ucp_cleanup);
  TRANSOM_UCX_FUNCTION(ucp_config_modify);
  TRANSOM_UCX_FUNCTION(ucp_config_read);
  TRANSOM_UCX_FUNCTION(ucp_config_release);
  TRANSOM_UCX_FUNCTION(ucp_ep_close_nbx);
  TRANSOM_UCX_FUNCTION(ucp_ep_create);
  TRANSOM_UCX_FUNCTION(ucp_ep_print_info);
  TRANSOM_UCX_FUNCTION(ucp_get_version);
  TRANSOM_UCX_FUNCTION(ucp_ep_flush_nbx);
  TRANSOM_UCX_FUNCTION(ucp_get_version_string);
  TRANSOM_UCX_FUNCTION(ucp_init_version);
  TRANSOM_UCX_FUNCTION(ucp_request_check_status);
  TRANSOM_UCX_FUNCTION(ucp_request_free);
  TRANSOM_UCX_FUNCTION(ucp_worker_arm);
  TRANSOM_UCX_FUNCTION(ucp_worker_create);
  TRANSOM_UCX_FUNCTION(ucp_worker_destroy);
  TRANSOM_UCX_FUNCTION(ucp_worker_get_address);
  TRANSOM_UCX_FUNCTION(ucp_worker_get_efd);
  TRANSOM_UCX_FUNCTION(ucp_worker_progress);
  TRANSOM_UCX_FUNCTION(ucp_worker_release_address);
  TRANSOM_UCX_FUNCTION(ucp_worker_set_am_recv_handler);
  TRANSOM_UCX_FUNCTION(ucs_async_context_create);
  TRANSOM_UCX_FUNCTION(ucs_async_context_destroy);
  TRANSOM_UCX_FUNCTION(ucs_status_string);
  TRANSOM_UCX_FUNCTION(uct_component_query);
  TRANSOM_UCX_FUNCTION(uct_config_modify);
  TRANSOM_UCX_FUNCTION(uct_config_release);
  TRANSOM_UCX_FUNCTION(uct_ep_connect_to_ep);
  TRANSOM_UCX_FUNCTION(uct_ep_create);
  TRANSOM_UCX_FUNCTION(uct_ep_destroy);
  TRANSOM_UCX_FUNCTION(uct_ep_get_address);
  TRANSOM_UCX_FUNCTION(uct_iface_close);
  TRANSOM_UCX_FUNCTION(uct_iface_event_arm);
  TRANSOM_UCX_FUNCTION(uct_iface_event_fd_get);
  TRANSOM_UCX_FUNCTION(uct_iface_get_address);
  TRANSOM_UCX_FUNCTION(uct_iface_get_device_address);
  TRANSOM_UCX_FUNCTION(uct_iface_is_reachable);
  TRANSOM_UCX_FUNCTION(uct_iface_open);
  TRANSOM_UCX_FUNCTION(uct_iface_query);
  TRANSOM_UCX_FUNCTION(uct_md_close);
  TRANSOM_UCX_FUNCTION(uct_md_config_read);
  TRANSOM_UCX_FUNCTION(uct_md_iface_config_read);
  TRANSOM_UCX_FUNCTION(uct_md_mem_dereg);
  TRANSOM_UCX_FUNCTION(uct_md_mem_reg);
  TRANSOM_UCX_FUNCTION(uct_md_mkey_pack);
  TRANSOM_UCX_FUNCTION(uct_md_open);
  TRANSOM_UCX_FUNCTION(uct_md_query);
  TRANSOM_UCX_FUNCTION(uct_md_query_tl_resources);
  TRANSOM_UCX_FUNCTION(uct_query_components);
  TRANSOM_UCX_FUNCTION(uct_release_component_list);
  TRANSOM_UCX_FUNCTION(uct_release_tl_resource_list);
  TRANSOM_UCX_FUNCTION(uct_rkey_unpack);
  TRANSOM_UCX_FUNCTION(uct_worker_create);
  TRANSOM_UCX_FUNCTION(uct_worker_destroy);
#undef TRANSOM_UCX_FUNCTION

  void check(ucs_status_t status, const char *action) const {
    if (status != UCS_OK)
      fail(ErrorClass::other, "UCX cannot ", action, ": ", ucs_status_string(status));
  }
};

}  // namespace transom::transport
