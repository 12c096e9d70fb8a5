#pragma once

#include "transport/network/ucx_library.hpp"
#include "transport/rdma.hpp"

// The part of the UCX fabric that works on registered memory.
namespace transom::transport {

/// Whether UCX has chosen an RDMA device for this endpoint.
bool runs_on_rdma_device(const UcxLibrary &ucx, ucp_ep_h endpoint);

std::unique_ptr<Registration> register_with_ucx(const UcxLibrary &ucx, ucp_context_h context,
                                                std::span<std::byte> memory, Reach reach);

/// Calls the copy's observer when it is done, or else `on_error`.
void copy_with_ucx(const UcxLibrary &ucx, ucp_ep_h endpoint, const RemoteCopy &copy,
                   ucp_err_handler_t on_error);

}  // namespace transom::transport
