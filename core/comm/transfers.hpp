#pragma once

#include <cstdint>
#include <string>

#include "comm/matching.hpp"
#include "comm/request.hpp"
#include "datatype/buffer.hpp"
#include "datatype/kernels.hpp"
#include "transport/message.hpp"

// The two ends of one matched message. protocol.cpp moves the data between them.
namespace transom::comm {

using datatype::Buffer;

class Matcher;

/// It can start again once it is complete.
class MessageEnd : public Request {
 public:
  /// The communicator only serves reports, and may be null.
  MessageEnd(const Communicator *communicator, const Address &address, const Buffer &buffer)
      : communicator_(communicator), address_(address), buffer_(buffer) {}

  const Address &address() const { return address_; }
  const Buffer &buffer() const { return buffer_; }
  bool is_cancelled() const { return is_cancelled_; }

 protected:
  const Communicator *communicator_;
  Address address_;
  Buffer buffer_;
  bool is_cancelled_ = false;
};

class Send : public MessageEnd, transport::SendObserver {
 public:
  /// A synchronous send completes only once a receive has matched it.
  Send(const Communicator *communicator, const Address &to, const Buffer &data,
       bool is_synchronous = false)
      : MessageEnd(communicator, to, data), is_synchronous_(is_synchronous) {}

  /// A message whose data has begun to leave is not cancelled.
  void start() NEEDS_ENGINE_LOCK;
  void cancel() NEEDS_ENGINE_LOCK;

  /// The data has just been written, even if with the same values as last time.
  void note_fresh_data() { is_fresh_ = true; }

  std::string subject() const override;
  std::vector<int> needed_ranks() const override;

 private:
  friend Matcher;

  void on_sent() override NEEDS_ENGINE_LOCK { complete(); }

  bool is_synchronous_;
  bool is_fresh_ = false;
  /// While it waits for its receive.
  bool is_offered_ = false;
  std::uint32_t ticket_ = 0;
};

/// Has a receive reduce its data as it arrives: buffer = operand `kernel` message. The buffer's
/// type is dense and predefined, and the operand may be the buffer.
struct Combiner {
  datatype::DenseKernel kernel = nullptr;
  const std::byte *operand = nullptr;
};

class Receive : public MessageEnd, Posting {
 public:
  Receive(const Communicator *communicator, const Address &from, const Buffer &buffer,
          const Combiner &combiner = {})
      : MessageEnd(communicator, from, buffer), combiner_(combiner) {}

  void start() NEEDS_ENGINE_LOCK;
  /// Receives, and deletes, a message that a matched probe took out of its queue.
  void start(Arrival *arrival) NEEDS_ENGINE_LOCK;
  void cancel() NEEDS_ENGINE_LOCK;

  // Once complete.
  const Address &matched() const { return matched_; }
  std::int64_t message_bytes() const { return message_bytes_; }
  std::int64_t stored_bytes() const { return stored_bytes_; }
  /// If so, check() has nothing to report.
  bool is_exact() const { return message_bytes_ == buffer_.bytes(); }

  std::string subject() const override;
  std::vector<int> needed_ranks() const override;
  void check() const override;

 private:
  friend Matcher;

  void match(const Address &from, std::int64_t bytes);
  /// Drops what does not fit.
  void store(std::int64_t offset, const std::byte *data, std::int64_t bytes) const;

  Combiner combiner_;
  Address matched_;
  std::int64_t message_bytes_ = 0;
  std::int64_t stored_bytes_ = 0;
  /// The start of the message, if that was read from the sender's memory.
  std::int64_t pulled_bytes_ = 0;
};

/// "rank 1 with tag 7 on communicator 'x'".
std::string describe(const Communicator *communicator, const Address &address);

}  // namespace transom::comm
