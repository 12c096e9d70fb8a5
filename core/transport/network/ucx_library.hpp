#pragma once

#include <ucp/api/ucp.h>

#include "base/shared_library.hpp"

namespace transom::transport {

/// The functions of libucp, which only a job that spans hosts pays to load.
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
  TRANSOM_UCX_FUNCTION(ucp_config_read);
  TRANSOM_UCX_FUNCTION(ucp_config_release);
  TRANSOM_UCX_FUNCTION(ucp_ep_close_nbx);
  TRANSOM_UCX_FUNCTION(ucp_ep_create);
  TRANSOM_UCX_FUNCTION(ucp_ep_flush_nbx);
  TRANSOM_UCX_FUNCTION(ucp_ep_print_info);
  TRANSOM_UCX_FUNCTION(ucp_ep_rkey_unpack);
  TRANSOM_UCX_FUNCTION(ucp_get_nbx);
  TRANSOM_UCX_FUNCTION(ucp_get_version_string);
  TRANSOM_UCX_FUNCTION(ucp_init_version);
  TRANSOM_UCX_FUNCTION(ucp_mem_map);
  TRANSOM_UCX_FUNCTION(ucp_mem_unmap);
  TRANSOM_UCX_FUNCTION(ucp_put_nbx);
  TRANSOM_UCX_FUNCTION(ucp_request_free);
  TRANSOM_UCX_FUNCTION(ucp_rkey_buffer_release);
  TRANSOM_UCX_FUNCTION(ucp_rkey_destroy);
  TRANSOM_UCX_FUNCTION(ucp_rkey_pack);
  TRANSOM_UCX_FUNCTION(ucp_worker_arm);
  TRANSOM_UCX_FUNCTION(ucp_worker_create);
  TRANSOM_UCX_FUNCTION(ucp_worker_destroy);
  TRANSOM_UCX_FUNCTION(ucp_worker_get_address);
  TRANSOM_UCX_FUNCTION(ucp_worker_get_efd);
  TRANSOM_UCX_FUNCTION(ucp_worker_progress);
  TRANSOM_UCX_FUNCTION(ucp_worker_release_address);
  TRANSOM_UCX_FUNCTION(ucp_worker_set_am_recv_handler);
  TRANSOM_UCX_FUNCTION(ucs_status_string);
#undef TRANSOM_UCX_FUNCTION

  void check(ucs_status_t status, const char *action) const {
    if (status != UCS_OK)
      fail(ErrorClass::other, "UCX cannot ", action, ": ", ucs_status_string(status));
  }
};

}  // namespace transom::transport
