#include <unistd.h>

#include "base/error.hpp"
#include "transport/network/fabric.hpp"

bool transom::transport::is_adapter_present() { return access("/dev/infiniband", F_OK) == 0; }

#ifdef TRANSOM_UCX_LIBRARY

#include <array>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <unordered_map>

#include "base/threads.hpp"
#include "memory/devices.hpp"
#include "transport/network/ucx_library.hpp"

namespace transom::transport {
namespace {

constexpr unsigned message_id = 0;
/// The peer of an endpoint that is closing.
constexpr int nobody = -1;

/// Some of these are read as the library loads, so they must be in the environment. The user's win.
UcxLibrary load_with_defaults() {
  constexpr std::array<std::array<const char *, 2>, 11> defaults{{
      // UCX would replace the program's signal handlers, such as a JVM's, and patch mmap.
      {"UCX_ERROR_SIGNALS", ""},
      {"UCX_DEBUG_SIGNO", "0"},
      {"UCX_MEM_EVENTS", "no"},
      // Ranks of one host never talk through UCX.
      {"UCX_TLS", "^sm"},
      // A packet is then one segment, which the receiver need not put together.
      {"UCX_TCP_TX_SEG_SIZE", "256k"},
      {"UCX_TCP_RX_SEG_SIZE", "256k"},
      {"UCX_TCP_SENDV_THRESH", "2k"},
      // Its probes of idle peers go by datagrams, which a rank that a debugger has stopped does not
      // acknowledge, and it would give that rank up after 30 seconds. Transom has its own pings.
      {"UCX_KEEPALIVE_INTERVAL", "inf"},
      {"UCX_UD_TIMEOUT", "1000000s"},
      // Otherwise its complaints land in the program's output.
      {"UCX_LOG_FILE", "stderr"},
      {"UCX_WARN_UNUSED_ENV_VARS", "no"},
  }};
  for (const auto &[name, value] : defaults) setenv(name, value, 0);
  return {};
}

class UcxFabric final : public Fabric {
 public:
  UcxFabric(Listener &listener, int endpoints) : listener_(listener) {
    ucp_config_t *config = nullptr;
    ucx_.check(ucx_.ucp_config_read(nullptr, nullptr, &config), "read its settings");
    ucp_params_t wanted{};
    wanted.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS;
    wanted.estimated_num_eps = endpoints;
    wanted.features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP;
    // With no cache of its own, UCX would register each long packet with the adapter.
    if (is_adapter_present()) ucx_.ucp_config_modify(config, "ZCOPY_THRESH", "inf");
    const ucs_status_t status =
        ucx_.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &wanted, config, &context_);
    ucx_.ucp_config_release(config);
    ucx_.check(status, "start");

    ucp_worker_params_t mode{};
    mode.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
    mode.thread_mode = UCS_THREAD_MODE_SERIALIZED;
    ucx_.check(ucx_.ucp_worker_create(context_, &mode, &worker_), "make a worker");
    ucx_.check(ucx_.ucp_worker_get_efd(worker_, &events_), "give a descriptor to sleep on");

    ucp_am_handler_param_t handler{};
    handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB |
                         UCP_AM_HANDLER_PARAM_FIELD_ARG;
    handler.id = message_id;
    handler.cb = on_message;
    handler.arg = this;
    ucx_.check(ucx_.ucp_worker_set_am_recv_handler(worker_, &handler), "receive messages");
  }

  ~UcxFabric() override {
    for (const Closing &closing : closing_) {
      if (UCS_PTR_IS_PTR(closing.flush)) ucx_.ucp_request_free(closing.flush);
    }
    ucx_.ucp_worker_destroy(worker_);
    ucx_.ucp_cleanup(context_);
  }

  std::string address() const override {
    ucp_address_t *bytes = nullptr;
    std::size_t size = 0;
    ucx_.check(ucx_.ucp_worker_get_address(worker_, &bytes, &size), "give its address");
    std::string copy(reinterpret_cast<const char *>(bytes), size);
    ucx_.ucp_worker_release_address(worker_, bytes);
    return copy;
  }

  void connect(int peer, std::string_view address) override {
    Endpoint &endpoint = endpoints_.try_emplace(peer, Endpoint{this, peer, nullptr}).first->second;
    ucp_ep_params_t parameters{};
    parameters.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                            UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    parameters.address = reinterpret_cast<const ucp_address_t *>(address.data());
    // Failures are reported only in this mode.
    parameters.err_mode = UCP_ERR_HANDLING_MODE_PEER;
    parameters.err_handler = {on_endpoint_error, &endpoint};
    const ucs_status_t status = ucx_.ucp_ep_create(worker_, &parameters, &endpoint.handle);
    if (status != UCS_OK) on_endpoint_error(&endpoint, nullptr, status);
  }

  void disconnect(int peer) override {
    auto node = endpoints_.extract(peer);
    if (!node || node.mapped().handle == nullptr) return;
    node.mapped().peer = nobody;
    const ucp_request_param_t plain{};
    void *flush = ucx_.ucp_ep_flush_nbx(node.mapped().handle, &plain);
    closing_.push_back({std::move(node), flush});
  }

  bool send(int peer, std::span<const std::byte> bytes, std::span<const std::byte> tail,
            void *ticket) override {
    Endpoint &endpoint = endpoints_.at(peer);
    if (endpoint.handle == nullptr) return true;
    ucp_request_param_t parameters{};
    parameters.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
                              UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
    parameters.flags = UCP_AM_SEND_FLAG_EAGER;
    parameters.memory_type = UCS_MEMORY_TYPE_HOST;
    parameters.cb.send = on_send_complete;
    parameters.user_data = this;
    const void *data = bytes.data();
    std::size_t count = bytes.size();
    std::unique_ptr<Parts> parts;
    if (!tail.empty()) {
      parts = std::make_unique<Parts>(Parts{{{const_cast<std::byte *>(bytes.data()), bytes.size()},
                                             {const_cast<std::byte *>(tail.data()), tail.size()}}});
      parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
      parameters.datatype = ucp_dt_make_iov();
      data = parts->data();
      count = parts->size();
    }
    void *request =
        ucx_.ucp_am_send_nbx(endpoint.handle, message_id, nullptr, 0, data, count, &parameters);
    if (UCS_PTR_IS_ERR(request)) on_endpoint_error(&endpoint, nullptr, UCS_PTR_STATUS(request));
    if (!UCS_PTR_IS_PTR(request)) return true;
    sends_[request] = {ticket, std::move(parts)};
    return false;
  }

  bool progress() override {
    const bool has_moved = ucx_.ucp_worker_progress(worker_) != 0;
    if (!closing_.empty()) [[unlikely]]
      closing_.remove_if([this](const Closing &closing) { return try_close(closing); });
    return has_moved;
  }

  int arm() override {
    const ucs_status_t status = ucx_.ucp_worker_arm(worker_);
    if (status == UCS_ERR_BUSY) return -1;
    ucx_.check(status, "prepare to sleep");
    return events_;
  }

  // Older versions of UCX name an endpoint's transports only in this report, with lines such as
  // "lane[0]:  2:rc_mlx5/mlx5_0:1.0 md[1]", where the last number is that of a path.
  NetworkDevice device_to(int peer) const override {
    ucp_ep_h endpoint = endpoints_.at(peer).handle;
    std::array<char, 4096> report{};
    std::FILE *stream =
        endpoint != nullptr ? fmemopen(report.data(), report.size() - 1, "w") : nullptr;
    if (stream == nullptr) return {};
    ucx_.ucp_ep_print_info(endpoint, stream);
    std::fclose(stream);
    const std::string_view lanes(report.data());
    for (const std::string_view transport : {":rc_", ":dc_", ":ud_", ":tcp/"}) {
      const std::size_t found = lanes.find(transport);
      if (found == std::string_view::npos) continue;
      std::string_view name = lanes.substr(lanes.find('/', found) + 1);
      name = name.substr(0, name.find(' '));
      return {std::string(name.substr(0, name.rfind('.'))), transport != ":tcp/"};
    }
    return {};
  }

 private:
  struct Endpoint {
    UcxFabric *fabric;
    int peer;
    ucp_ep_h handle;
  };

  struct Closing {
    /// UCX's error handler points into it.
    std::unordered_map<int, Endpoint>::node_type node;
    void *flush;
  };

  /// By force, since UCX otherwise keeps the endpoint for as long as the worker.
  bool try_close(const Closing &closing) const {
    if (UCS_PTR_IS_PTR(closing.flush)) {
      if (ucx_.ucp_request_check_status(closing.flush) == UCS_INPROGRESS) return false;
      ucx_.ucp_request_free(closing.flush);
    }
    ucp_request_param_t forced{};
    forced.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
    forced.flags = UCP_EP_CLOSE_FLAG_FORCE;
    void *request = ucx_.ucp_ep_close_nbx(closing.node.mapped().handle, &forced);
    if (UCS_PTR_IS_PTR(request)) ucx_.ucp_request_free(request);
    return true;
  }

  using Parts = std::array<ucp_dt_iov_t, 2>;

  struct PendingSend {
    void *ticket;
    /// UCX reads the list until the send is complete.
    std::unique_ptr<Parts> parts;
  };

  static ucs_status_t on_message(void *self, const void * /*header*/, std::size_t /*header_size*/,
                                 void *data, std::size_t size, const ucp_am_recv_param_t *details) {
    // Our ranks send eagerly, so a rendezvous is a stranger's.
    if ((details->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) == 0) {
      static_cast<UcxFabric *>(self)->listener_.on_packet({static_cast<std::byte *>(data), size});
    }
    return UCS_OK;
  }

  /// A failed send also fails its endpoint, which reports it.
  static void on_send_complete(void *request, ucs_status_t /*status*/, void *self) {
    auto &fabric = *static_cast<UcxFabric *>(self);
    fabric.listener_.on_sent(fabric.sends_.extract(request).mapped().ticket);
    fabric.ucx_.ucp_request_free(request);
  }

  static void on_endpoint_error(void *argument, ucp_ep_h /*handle*/, ucs_status_t status) {
    const auto &endpoint = *static_cast<Endpoint *>(argument);
    if (endpoint.peer == nobody) return;
    endpoint.fabric->listener_.on_failure(endpoint.peer,
                                          endpoint.fabric->ucx_.ucs_status_string(status));
  }

  Listener &listener_;
  UcxLibrary ucx_ = load_with_defaults();
  ucp_context_h context_ = nullptr;
  ucp_worker_h worker_ = nullptr;
  int events_ = -1;
  std::unordered_map<int, Endpoint> endpoints_;
  std::list<Closing> closing_;
  std::unordered_map<void *, PendingSend> sends_;
};

}  // namespace

std::unique_ptr<Fabric> open_ucx(Fabric::Listener &listener, int endpoints) {
  const SignalBlock inherited_by_its_threads;
  memory::note_programs_devices();
  auto fabric = std::make_unique<UcxFabric>(listener, endpoints);
  memory::note_own_devices();
  return fabric;
}

std::string describe_ucx_support() {
  try {
    return text("available: ", load_with_defaults().ucp_get_version_string());
  } catch (const Error &error) {
    return text("unavailable: ", error.what());
  }
}

}  // namespace transom::transport

#else

std::unique_ptr<transom::transport::Fabric> transom::transport::open_ucx(Fabric::Listener &, int) {
  fail(
      ErrorClass::unsupported_operation,
      "the job spans hosts, but Transom was built without UCX; install libucx-dev and build again");
}

std::string transom::transport::describe_ucx_support() { return "unavailable: built without UCX"; }

#endif
