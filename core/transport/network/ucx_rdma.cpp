#ifdef TRANSOM_UCX_LIBRARY

#include "transport/network/ucx_rdma.hpp"

#include <array>
#include <cstdio>
#include <string_view>

namespace transom::transport {
namespace {

class UcxRegistration final : public Registration {
 public:
  UcxRegistration(const UcxLibrary &ucx, ucp_context_h context, ucp_mem_h handle)
      : ucx_(ucx), context_(context), handle_(handle) {}
  ~UcxRegistration() override { ucx_.ucp_mem_unmap(context_, handle_); }
  UcxRegistration(const UcxRegistration &) = delete;
  UcxRegistration &operator=(const UcxRegistration &) = delete;

  ucp_mem_h handle() const { return handle_; }

  std::string key() const override {
    void *bytes = nullptr;
    std::size_t size = 0;
    ucx_.check(ucx_.ucp_rkey_pack(context_, handle_, &bytes, &size), "make a key to memory");
    std::string copy(static_cast<const char *>(bytes), size);
    ucx_.ucp_rkey_buffer_release(bytes);
    return copy;
  }

 private:
  const UcxLibrary &ucx_;
  ucp_context_h context_;
  ucp_mem_h handle_;
};

unsigned protection_for(Reach reach) {
  switch (reach) {
    case Reach::read_here:
      return UCP_MEM_MAP_PROT_LOCAL_READ;
    case Reach::read_from_afar:
      return UCP_MEM_MAP_PROT_LOCAL_READ | UCP_MEM_MAP_PROT_REMOTE_READ;
    default:
      // Over TCP, the answer to a get is a put.
      return UCP_MEM_MAP_PROT_LOCAL_READ | UCP_MEM_MAP_PROT_LOCAL_WRITE |
             UCP_MEM_MAP_PROT_REMOTE_WRITE;
  }
}

/// Frees itself when the last of its requests ends.
struct CopyInFlight {
  const UcxLibrary &ucx;
  ucp_ep_h endpoint;
  ucp_rkey_h key;
  CopyObserver *observer;
  ucp_err_handler_t on_error;
  /// The caller holds one until it has made all requests.
  int holds = 1;
  ucs_status_t status = UCS_OK;

  void follow(ucs_status_ptr_t request) {
    if (UCS_PTR_IS_PTR(request)) ++holds;
    if (UCS_PTR_IS_ERR(request)) status = UCS_PTR_STATUS(request);
  }

  void drop_hold() {
    if (--holds != 0) return;
    const std::unique_ptr<CopyInFlight> owner(this);
    ucx.ucp_rkey_destroy(key);
    if (status != UCS_OK) return on_error.cb(on_error.arg, endpoint, status);
    // No exception may pass through UCX.
    try {
      observer->on_copied();
    } catch (const std::exception &error) {
      die(text("cannot finish an RDMA transfer: ", error.what()));
    }
  }

  static void on_request_end(void *request, ucs_status_t status, void *self) {
    auto &copy = *static_cast<CopyInFlight *>(self);
    if (status != UCS_OK) copy.status = status;
    copy.ucx.ucp_request_free(request);
    copy.drop_hold();
  }
};

}  // namespace

// Older versions of UCX name an endpoint's transports only in this report, as in
// "lane[0]: 2:rc_mlx5/mlx5_0:1".
bool runs_on_rdma_device(const UcxLibrary &ucx, ucp_ep_h endpoint) {
  std::array<char, 4096> report{};
  std::FILE *stream = fmemopen(report.data(), report.size() - 1, "w");
  if (stream == nullptr) return false;
  ucx.ucp_ep_print_info(endpoint, stream);
  std::fclose(stream);
  const std::string_view lanes(report.data());
  return lanes.find(":rc_") != std::string_view::npos ||
         lanes.find(":dc_") != std::string_view::npos;
}

std::unique_ptr<Registration> register_with_ucx(const UcxLibrary &ucx, ucp_context_h context,
                                                std::span<std::byte> memory, Reach reach) {
  ucp_mem_map_params_t parameters{};
  parameters.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                          UCP_MEM_MAP_PARAM_FIELD_PROT | UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE;
  parameters.address = memory.data();
  parameters.length = memory.size();
  parameters.prot = protection_for(reach);
  parameters.memory_type = UCS_MEMORY_TYPE_HOST;
  ucp_mem_h handle = nullptr;
  if (ucx.ucp_mem_map(context, &parameters, &handle) != UCS_OK) return nullptr;
  return std::make_unique<UcxRegistration>(ucx, context, handle);
}

void copy_with_ucx(const UcxLibrary &ucx, ucp_ep_h endpoint, const RemoteCopy &copy,
                   ucp_err_handler_t on_error) {
  ucp_rkey_h key = nullptr;
  const ucs_status_t status = ucx.ucp_ep_rkey_unpack(endpoint, copy.remote_key.data(), &key);
  if (status != UCS_OK) return on_error.cb(on_error.arg, endpoint, status);
  auto *flight = new CopyInFlight{ucx, endpoint, key, copy.observer, on_error};

  ucp_request_param_t on_end{};
  on_end.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
  on_end.cb.send = CopyInFlight::on_request_end;
  on_end.user_data = flight;
  ucp_request_param_t transfer = on_end;
  transfer.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
  transfer.memh = static_cast<const UcxRegistration *>(copy.local_registration)->handle();
  if (copy.is_put) {
    flight->follow(ucx.ucp_put_nbx(endpoint, copy.local.data(), copy.local.size(),
                                   copy.remote_address, key, &transfer));
    // A put's own request ends when its buffer is free, which is before the bytes arrive.
    flight->follow(ucx.ucp_ep_flush_nbx(endpoint, &on_end));
  } else {
    flight->follow(ucx.ucp_get_nbx(endpoint, copy.local.data(), copy.local.size(),
                                   copy.remote_address, key, &transfer));
  }
  flight->drop_hold();
}

}  // namespace transom::transport

#endif
