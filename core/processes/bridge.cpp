#include "processes/bridge.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "base/current_call.hpp"
#include "base/records.hpp"
#include "comm/linking.hpp"
#include "processes/lifecycle.hpp"
#include "transport/engine.hpp"

namespace transom::processes {
namespace {

constexpr int longest_nap_milliseconds = 16;
constexpr int naps_before_report = 10;

struct ParcelHeader {
  static constexpr std::uint32_t expected_mark = 0x6d6f736e;

  std::uint32_t mark;
  std::uint32_t bytes;
};

/// Writes and reads at once, since neither side may have room for all. It reads no byte too many.
std::string swap_over(int socket, const std::string &ours, ErrorClass error_class) {
  const std::string parcel = to_record(ParcelHeader{ParcelHeader::expected_mark,
                                                    static_cast<std::uint32_t>(ours.size())}) +
                             ours;
  std::string theirs(sizeof(ParcelHeader), '\0');
  std::size_t sent = 0;
  std::size_t received = 0;
  const auto count = [=](ssize_t result) -> std::size_t {
    if (result > 0) return result;
    if (result < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
    fail(error_class,
         "the other side has ended or closed the connection while the two were meeting");
  };
  while (sent < parcel.size() || received < theirs.size()) {
    const std::size_t before = sent + received;
    if (sent < parcel.size()) {
      sent += count(send(socket, &parcel[sent], parcel.size() - sent, MSG_DONTWAIT | MSG_NOSIGNAL));
    }
    if (received < theirs.size()) {
      received += count(recv(socket, &theirs[received], theirs.size() - received, MSG_DONTWAIT));
    }
    if (received == sizeof(ParcelHeader) && theirs.size() == received) {
      const auto header = from_record<ParcelHeader>(theirs);
      if (header.mark != ParcelHeader::expected_mark) {
        fail(error_class, "the socket holds other data, or its other end is not Transom");
      }
      theirs.resize(received + header.bytes);
    }
    if (sent + received != before) continue;
    pollfd wanted{socket, 0, 0};
    if (sent < parcel.size()) wanted.events |= POLLOUT;
    if (received < theirs.size()) wanted.events |= POLLIN;
    await_events({&wanted, 1}, std::nullopt, "for the other side's root");
  }
  return theirs.substr(sizeof(ParcelHeader));
}

}  // namespace

comm::CommunicatorPtr link_through(comm::Communicator &local, int root, ErrorClass error_class,
                                   FunctionRef<FileDescriptor()> open_bridge) {
  FileDescriptor bridge;
  return comm::link(local, root, [&](const std::string &ours) {
    if (!bridge) bridge = open_bridge();
    return swap_over(bridge.get(), ours, error_class);
  });
}

Deadline after_seconds(double seconds) {
  if (seconds == 0) return std::nullopt;
  return Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

bool await_events(std::span<pollfd> wanted, Deadline deadline, std::string_view subject) {
  bool is_ready = false;
  std::int64_t naps = 0;
  do {
    // Only a thread of the program can carry non-blocking collectives on.
    transport::poll(false);
    if (++naps == naps_before_report) launcher().set_waiting(text(current_call, " ", subject));
    is_ready =
        poll(wanted.data(), wanted.size(),
             static_cast<int>(std::min<std::int64_t>(naps * naps, longest_nap_milliseconds))) > 0;
  } while (!is_ready && (!deadline || Clock::now() < *deadline));
  if (naps >= naps_before_report) launcher().set_waiting({});
  return is_ready;
}

}  // namespace transom::processes
