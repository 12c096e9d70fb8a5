#include "transport/network/rdma_device.hpp"

#ifdef TRANSOM_UCX_LIBRARY

#include <cstring>
#include <unordered_map>

#include "base/pool.hpp"
#include "base/settings.hpp"
#include "base/threads.hpp"
#include "transport/network/uct_interface.hpp"

namespace transom::transport {
namespace {

bool reads_back() {
  return static_cast<settings::RdmaFlush>(settings::rdma_flush.value()) ==
         settings::RdmaFlush::memory;
}

class UctDevice final : public RdmaDevice {
 public:
  explicit UctDevice(OnFailure on_failure) : on_failure_(on_failure) {}
  ~UctDevice() override { close_connections(); }

  bool open(const std::string &transport, const std::string &device) {
    if (!uct_.open(transport, device, on_endpoint_error, this)) return false;
    const auto &can = uct_.attributes.cap;
    transport_ = transport;
    traits_.is_adapter = (uct_.domain_attributes.cap.flags & UCT_MD_FLAG_NEED_MEMH) != 0;
    constexpr auto atomics = UCS_BIT(UCT_ATOMIC_OP_ADD) | UCS_BIT(UCT_ATOMIC_OP_CSWAP);
    traits_.has_atomics = (can.atomic64.fop_flags & atomics) == atomics;
    if (traits_.is_adapter)
      traits_.most_copied_bytes = std::min(can.put.max_bcopy, can.get.max_bcopy);
    if ((can.event_flags & UCT_IFACE_FLAG_EVENT_FD) != 0)
      uct_.ucx.uct_iface_event_fd_get(uct_.iface, &events_);
    return (can.flags & UCT_IFACE_FLAG_PUT_ZCOPY) != 0 &&
           (can.flags & UCT_IFACE_FLAG_GET_ZCOPY) != 0;
  }

  std::string address_for(int peer) override {
    const uct_iface_attr_t &sizes = uct_.attributes;
    std::string address(sizes.device_addr_len + sizes.iface_addr_len + sizes.ep_addr_len, '\0');
    const Address parts = parts_of(address.data());
    Endpoint &endpoint = endpoints_[peer];
    endpoint.peer = peer;
    if (uct_.ucx.uct_iface_get_device_address(uct_.iface, parts.device) != UCS_OK ||
        (sizes.iface_addr_len != 0 &&
         uct_.ucx.uct_iface_get_address(uct_.iface, parts.iface) != UCS_OK)) {
      return {};
    }
    if (connects_in_pairs() &&
        (!create(endpoint, {}) ||
         uct_.ucx.uct_ep_get_address(endpoint.handle, parts.endpoint) != UCS_OK)) {
      return {};
    }
    endpoint.is_offered = true;
    return transport_ + '\0' + address;
  }

  bool connect(int peer, std::span<const std::byte> address) override {
    std::string bytes(reinterpret_cast<const char *>(address.data()), address.size());
    Endpoint &endpoint = endpoints_[peer];
    const uct_iface_attr_t &sizes = uct_.attributes;
    if (!endpoint.is_offered || !bytes.starts_with(transport_ + '\0') ||
        bytes.size() != transport_.size() + 1 + sizes.device_addr_len + sizes.iface_addr_len +
                            sizes.ep_addr_len) {
      return false;
    }
    bytes.erase(0, transport_.size() + 1);
    const Address parts = parts_of(bytes.data());
    if (uct_.ucx.uct_iface_is_reachable(uct_.iface, parts.device,
                                        sizes.iface_addr_len != 0 ? parts.iface : nullptr) == 0) {
      return false;
    }
    if (!connects_in_pairs()) return create(endpoint, parts);
    return uct_.ucx.uct_ep_connect_to_ep(endpoint.handle, parts.device, parts.endpoint) == UCS_OK;
  }

  void close_connections() override {
    for (const auto &[peer, endpoint] : std::exchange(endpoints_, {})) {
      if (endpoint.handle != nullptr) uct_.ucx.uct_ep_destroy(endpoint.handle);
    }
  }

  bool register_memory(std::span<std::byte> memory, void *&handle, std::string &key) override {
    if (!traits_.is_adapter) return true;
    const unsigned access = traits_.has_atomics ? UCT_MD_MEM_ACCESS_ALL : UCT_MD_MEM_ACCESS_RMA;
    if (uct_.ucx.uct_md_mem_reg(uct_.domain, memory.data(), memory.size(),
                                access | UCT_MD_MEM_FLAG_HIDE_ERRORS, &handle) != UCS_OK) {
      return false;
    }
    key.resize(uct_.domain_attributes.rkey_packed_size);
    if (uct_.ucx.uct_md_mkey_pack(uct_.domain, handle, key.data()) == UCS_OK) return true;
    deregister(handle);
    return false;
  }

  void deregister(void *handle) override {
    if (handle != nullptr) uct_.ucx.uct_md_mem_dereg(uct_.domain, handle);
  }

  rdma::RemoteKey unpack_key(std::span<const std::byte> packed) override {
    if (!traits_.is_adapter) return 0;
    if (packed.size() != uct_.domain_attributes.rkey_packed_size)
      fail(ErrorClass::internal, "a key to memory has ", packed.size(), " bytes");
    // An adapter's key is a plain number, with nothing to release.
    uct_rkey_bundle_t bundle{};
    uct_.ucx.check(uct_.ucx.uct_rkey_unpack(uct_.component, packed.data(), &bundle), "read a key");
    return bundle.rkey;
  }

  bool start(const rdma::WorkRequest &operation, void *handle, std::shared_ptr<void> hold,
             rdma::Observer &observer) override {
    Endpoint &endpoint = endpoints_.at(operation.peer);
    auto job = std::make_unique<Job>();
    job->func = on_job_end;
    job->count = 1;
    job->device = this;
    job->rest = operation;
    job->handle = handle;
    job->hold = std::move(hold);
    job->observer = &observer;
    if (operation.kind == rdma::WorkRequest::Kind::flush && reads_back()) {
      // An adapter acknowledges a write that is not yet in memory. A read cannot pass that write.
      job->rest.kind = rdma::WorkRequest::Kind::get;
      job->rest.local = {&job->byte_read, 1};
    }
    const bool is_posted = endpoint.backlog.empty() && post(endpoint, *job);
    if (is_posted && --job->count == 0) return true;
    if (!is_posted && endpoint.backlog.empty()) blocked_.push_back(&endpoint);
    if (!is_posted) endpoint.backlog.push_back(job.get());
    static_cast<void>(job.release());
    ++jobs_;
    return false;
  }

  bool progress() override NEEDS_ENGINE_LOCK {
    if (jobs_ == 0) return false;
    const bool has_moved = uct_.progress() || !ended_.empty();
    std::erase_if(blocked_, [&](Endpoint *endpoint) { return drain(*endpoint); });
    const bool has_ended = !ended_.empty();
    for (; !ended_.empty(); ended_.pop_front(), --jobs_) {
      const std::unique_ptr<Job> job(ended_.front());
      job->hold.reset();
      if (job->status != UCS_OK) report(job->rest.peer, job->status);
      job->observer->on_done();
    }
    return has_moved || has_ended;
  }

  bool arm() override {
    return jobs_ == 0 || (events_ >= 0 &&
                          uct_.ucx.uct_iface_event_arm(uct_.iface, UCT_EVENT_SEND_COMP) == UCS_OK);
  }

  int event_descriptor() const override { return jobs_ == 0 ? -1 : events_; }

 private:
  /// Its count is one for each part under way, and one more until all parts have been posted.
  struct Job : uct_completion_t, Pooled {
    UctDevice *device;
    rdma::WorkRequest rest;
    void *handle;
    std::shared_ptr<void> hold;
    rdma::Observer *observer;
    std::byte byte_read;
  };

  struct Endpoint {
    int peer = 0;
    bool is_offered = false;
    uct_ep_h handle = nullptr;
    /// The jobs for which the device has had no room yet.
    PooledList<Job *> backlog;
  };

  struct Address {
    uct_device_addr_t *device = nullptr;
    uct_iface_addr_t *iface = nullptr;
    uct_ep_addr_t *endpoint = nullptr;
  };

  bool connects_in_pairs() const {
    return (uct_.attributes.cap.flags & UCT_IFACE_FLAG_CONNECT_TO_IFACE) == 0;
  }

  Address parts_of(char *address) const {
    char *iface = address + uct_.attributes.device_addr_len;
    return {reinterpret_cast<uct_device_addr_t *>(address),
            reinterpret_cast<uct_iface_addr_t *>(iface),
            reinterpret_cast<uct_ep_addr_t *>(iface + uct_.attributes.iface_addr_len)};
  }

  bool create(Endpoint &endpoint, const Address &to) const {
    uct_ep_params_t parameters{};
    parameters.field_mask = UCT_EP_PARAM_FIELD_IFACE;
    if (to.device != nullptr)
      parameters.field_mask |= UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR;
    parameters.iface = uct_.iface;
    parameters.dev_addr = to.device;
    parameters.iface_addr = to.iface;
    if (uct_.ucx.uct_ep_create(&parameters, &endpoint.handle) != UCS_OK) endpoint.handle = nullptr;
    return endpoint.handle != nullptr;
  }

  /// Posts as much of a put or get as one request takes, and says in `bytes` how much that is.
  ucs_status_t post_copy(uct_ep_h endpoint, Job &job, std::size_t &bytes) const {
    const auto &can = uct_.attributes.cap;
    const auto &[kind, peer, local, address, key, operand, expected, old_value] = job.rest;
    const bool is_put = kind == rdma::WorkRequest::Kind::put;
    if (traits_.is_adapter && job.handle == nullptr) {
      bytes = std::min(local.size(), traits_.most_copied_bytes);
      if (!is_put) {
        const auto unpack = [](void *to, const void *from, std::size_t size) {
          std::memcpy(to, from, size);
        };
        return uct_ep_get_bcopy(endpoint, unpack, local.data(), bytes, address, key, &job);
      }
      if (bytes <= can.put.max_short)
        return uct_ep_put_short(endpoint, local.data(), static_cast<unsigned>(bytes), address, key);
      std::span<std::byte> part = local.first(bytes);
      const auto pack = [](void *to, void *from) {
        const auto &data = *static_cast<std::span<std::byte> *>(from);
        std::memcpy(to, data.data(), data.size());
        return data.size();
      };
      const ssize_t packed = uct_ep_put_bcopy(endpoint, pack, &part, address, key);
      return packed >= 0 ? UCS_OK : static_cast<ucs_status_t>(packed);
    }
    // Halving the last two parts keeps the last above the device's least size.
    const std::size_t most =
        std::min<std::size_t>(is_put ? can.put.max_zcopy : can.get.max_zcopy, 1 << 30);
    bytes = local.size() <= most ? local.size() : std::min(most, local.size() / 2);
    const uct_iov_t part{local.data(), bytes, job.handle, 0, 1};
    return is_put ? uct_ep_put_zcopy(endpoint, &part, 1, address, key, &job)
                  : uct_ep_get_zcopy(endpoint, &part, 1, address, key, &job);
  }

  /// Returns false if the device has no room for the rest of it.
  bool post(Endpoint &endpoint, Job &job) {
    using Kind = rdma::WorkRequest::Kind;
    rdma::WorkRequest &rest = job.rest;
    do {
      std::size_t bytes = 0;
      ++job.count;
      const ucs_status_t status =
          rest.kind == Kind::flush ? uct_ep_flush(endpoint.handle, UCT_FLUSH_FLAG_LOCAL, &job)
          : rest.kind == Kind::fetch_add
              ? uct_ep_atomic64_fetch(endpoint.handle, UCT_ATOMIC_OP_ADD, rest.operand,
                                      rest.old_value, rest.remote_address, rest.key, &job)
          : rest.kind == Kind::compare_swap
              ? uct_ep_atomic_cswap64(endpoint.handle, rest.expected, rest.operand,
                                      rest.remote_address, rest.key, rest.old_value, &job)
              : post_copy(endpoint.handle, job, bytes);
      if (status != UCS_INPROGRESS) --job.count;
      if (status == UCS_ERR_NO_RESOURCE) return false;
      if (UCS_STATUS_IS_ERR(status)) report(endpoint.peer, status);
      rest.local = rest.local.subspan(bytes);
      rest.remote_address += bytes;
    } while (!rest.local.empty());
    return true;
  }

  /// Returns true if nothing is left.
  bool drain(Endpoint &endpoint) {
    for (; !endpoint.backlog.empty(); endpoint.backlog.pop_front()) {
      Job *job = endpoint.backlog.front();
      if (!post(endpoint, *job)) return false;
      if (--job->count == 0) ended_.push_back(job);
    }
    return true;
  }

  void report(int peer, ucs_status_t status) const {
    on_failure_(peer, uct_.ucx.ucs_status_string(status));
  }

  static void on_job_end(uct_completion_t *completion) {
    auto *job = static_cast<Job *>(completion);
    job->device->ended_.push_back(job);
  }

  /// A broken connection with no job harms nobody until used.
  static ucs_status_t on_endpoint_error(void *self, uct_ep_h handle, ucs_status_t status) {
    const auto &device = *static_cast<UctDevice *>(self);
    for (const auto &[peer, endpoint] : device.endpoints_) {
      if (endpoint.handle == handle && device.jobs_ != 0) device.report(peer, status);
    }
    return UCS_OK;
  }

  UctInterface uct_;
  OnFailure on_failure_;
  std::string transport_;
  int events_ = -1;
  std::size_t jobs_ = 0;
  std::unordered_map<int, Endpoint> endpoints_;
  std::vector<Endpoint *> blocked_;
  PooledList<Job *> ended_;
};

}  // namespace

std::shared_ptr<RdmaDevice> open_rdma_device(const NetworkDevice &device, bool may_pretend,
                                             RdmaDevice::OnFailure on_failure) {
  const SignalBlock inherited_by_its_threads;
  const auto attempt = [&](const char *transport, const std::string &name) {
    auto opened = std::make_shared<UctDevice>(on_failure);
    return opened->open(transport, name) ? opened : nullptr;
  };
  if (!device.is_adapter) return may_pretend ? attempt("cma", "") : nullptr;
  const auto accelerated = attempt("rc_mlx5", device.name);
  return accelerated ? accelerated : attempt("rc_verbs", device.name);
}

}  // namespace transom::transport

#else

std::shared_ptr<transom::transport::RdmaDevice> transom::transport::open_rdma_device(
    const NetworkDevice &, bool, RdmaDevice::OnFailure) {
  return nullptr;
}

#endif
