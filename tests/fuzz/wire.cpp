#include <vector>

#include "comm/lifecycle.hpp"
#include "fuzzer.hpp"
#include "rma/window.hpp"
#include "runtime/runtime.hpp"
#include "transport/network/packet.hpp"

using namespace transom;

namespace {

struct Discard final : transport::Receiver {
  void receive(const transport::Fragment & /*reply*/) override {}
} discard;

}  // namespace

/// Gives each frame of a packet to a small window, which must touch nothing outside its memory.
void try_input(std::string_view input) {
  runtime::start();
  transport::set_receiver(transport::Protocol::rma, discard);
  std::vector<std::byte> memory(200);
  rma::Window window(comm::self(), {rma::Flavour::created, memory.data(), std::ssize(memory)});
  std::int64_t offset = 0;
  transport::for_each_frame(std::as_bytes(std::span(input)), [&](const transport::Frame &frame) {
    rma::Header header;
    std::memcpy(static_cast<void *>(&header), frame.header.data(),
                std::min(sizeof header, frame.header.size()));
    header.rank = 0;
    ignoring_errors([&] {
      const transport::EngineLock lock;
      window.inbox().receive(header, {0, frame.header, frame.payload, offset, frame.is_last});
    });
    offset = frame.is_last ? 0 : offset + std::ssize(frame.payload);
    transport::poll();
  });
}
