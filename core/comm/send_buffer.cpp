#include "comm/send_buffer.hpp"

#include "datatype/transfer.hpp"
#include "transport/engine.hpp"

namespace transom::comm {
namespace {

/// What each message takes besides its data. It is well under MPI_BSEND_OVERHEAD.
constexpr std::int64_t overhead_bytes = 32;

}  // namespace

class SendBuffer::Message final : public Send, public Entry, public Pooled {
 public:
  Message(std::shared_ptr<SendBuffer> owner, const Address &to, PooledBytes data,
          std::int64_t bytes)
      : Send(nullptr, to, {data.data(), bytes}), owner_(std::move(owner)), data_(std::move(data)) {}

  void complete() override NEEDS_ENGINE_LOCK {
    unlink();
    owner_->used_bytes_ -= buffer().bytes() + overhead_bytes;
    owner_->complete_flushes();
    transport::release_connection(address().peer);
    delete this;
  }

 private:
  std::shared_ptr<SendBuffer> owner_;
  PooledBytes data_;
};

class SendBuffer::Flush final : public Request, public Entry {
 public:
  std::string subject() const override { return "the receipt of buffered messages"; }
};

void SendBuffer::attach(const Space &space) {
  const transport::EngineLock lock;
  if (is_attached()) fail(ErrorClass::buffer, "a buffer is attached already");
  space_ = space;
  is_attached_ = true;
}

SendBuffer::Space SendBuffer::detach() {
  flush();
  const transport::EngineLock lock;
  is_attached_ = false;
  return std::exchange(space_, {});
}

bool SendBuffer::try_reserve(std::int64_t bytes) {
  const transport::EngineLock lock;
  if (!space_.is_unlimited && bytes > space_.bytes - used_bytes_ - overhead_bytes) return false;
  used_bytes_ += bytes + overhead_bytes;
  return true;
}

void SendBuffer::send(const Address &to, const Buffer &data) {
  if (to.peer == no_process) return;
  const std::int64_t bytes = data.bytes();
  if (!is_attached())
    fail(ErrorClass::buffer, "no buffer is attached for a buffered send of ", bytes, " bytes");
  auto message = std::make_unique<Message>(shared_from_this(), to, PooledBytes(bytes), bytes);
  if (!try_reserve(bytes)) {
    transport::poll();
    if (!try_reserve(bytes)) {
      const transport::EngineLock lock;
      fail(ErrorClass::buffer, "a buffered send of ", bytes, " bytes and ", overhead_bytes,
           " of overhead does not fit in the attached buffer of ", space_.bytes,
           " bytes, of which ", used_bytes_, " are in use");
    }
  }
  datatype::pack(data, 0, message->buffer().address, bytes);

  const transport::EngineLock lock;
  // The program may free the communicator before the message has left.
  transport::hold_connection(to.peer);
  pending_.push_back(*message);
  message.release()->start();
}

std::shared_ptr<Request> SendBuffer::start_flush() {
  auto flush = std::make_shared<Flush>();
  flush->is_flush = true;
  const transport::EngineLock lock;
  pending_.push_back(*flush);
  complete_flushes();
  return flush;
}

void SendBuffer::complete_flushes() {
  while (!pending_.is_empty() && pending_.front().is_flush) {
    auto &flush = static_cast<Flush &>(pending_.front());
    flush.unlink();
    flush.complete();
  }
}

}  // namespace transom::comm
