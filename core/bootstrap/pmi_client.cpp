#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "bootstrap/clients.hpp"
#include "bootstrap/pmi_message.hpp"
#include "bootstrap/pmi_spawn.hpp"
#include "bootstrap/process_mapping.hpp"
#include "bootstrap/wait_board.hpp"

namespace transom::bootstrap {
namespace {

// A value travels in pieces. The first letter of each says whether another follows.
constexpr char more_pieces = 'm';
constexpr char last_piece = 'l';
// Slurm reads at most 1,024 bytes of a request, and that includes the store and the key.
constexpr int longest_piece = 640;

int integer_variable(const char *name, int least) {
  const char *value = std::getenv(name);
  const auto number = parse_integer(value != nullptr ? value : "");
  if (!number || *number < least) {
    fail(ErrorClass::other, "the launcher's variable ", name, " is '",
         value != nullptr ? value : "", "', but must be a number of at least ", least);
  }
  return *number;
}

FileDescriptor inherit_socket() {
  const int number = integer_variable("PMI_FD", 0);
  struct stat status {};
  if (fstat(number, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    fail(ErrorClass::other, "the connection to the launcher, descriptor ", number,
         " (PMI_FD), was closed before this program started: a script that starts it must pass "
         "that descriptor on");
  }
  // An MPI program that this rank starts is a job of its own.
  fcntl(number, F_SETFD, FD_CLOEXEC);
  unsetenv("PMI_FD");
  return FileDescriptor(number);
}

std::unique_ptr<WaitBoard> inherit_wait_board(int ranks) {
  const char *value = std::getenv(WaitBoard::variable);
  const auto number = parse_integer(value != nullptr ? value : "");
  if (!number) return nullptr;
  auto board = WaitBoard::map(*number, ranks);
  if (board) close(*number);
  return board;
}

class PmiClient final : public Bootstrap, private ProcessManager {
 public:
  PmiClient(int rank, int size, FileDescriptor socket, std::unique_ptr<WaitBoard> board)
      : rank_(rank), size_(size), socket_(std::move(socket)), board_(std::move(board)) {
    if (rank_ >= size_) {
      fail(ErrorClass::other, "PMI_RANK is ", rank_, ", but PMI_SIZE is only ", size_);
    }
    demand("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
    const PmiMessage limits = demand("cmd=get_maxes", "maxes");
    key_limit_ = limits.integer("keylen_max");
    // The limit counts a terminator, and a piece has its first letter.
    piece_length_ = std::clamp(limits.integer("vallen_max"), 3, longest_piece) - 2;
    application_ = std::max(0, demand("cmd=get_appnum", "appnum").integer("appnum"));
    store_ = demand("cmd=get_my_kvsname", "my_kvsname").field("kvsname");
    auto mapped = parse_process_mapping(look_up(process_mapping_key).value_or(""), size_);
    hosts_ = mapped ? std::move(*mapped) : exchange_host_names();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int application_number() const override { return application_; }
  int host_of(int rank) const override { return hosts_[rank]; }

  void put(std::string_view key, std::string_view value) override {
    const std::string encoded = encode_value(value);
    std::string_view rest = encoded;
    int index = 0;
    do {
      const std::string_view piece = rest.substr(0, piece_length_);
      rest.remove_prefix(piece.size());
      demand(text("cmd=put kvsname=", store_, " key=", piece_key(rank_, key, index++),
                  " value=", rest.empty() ? last_piece : more_pieces, piece),
             "put_result");
    } while (!rest.empty());
  }

  void fence() override { demand("cmd=barrier_in", "barrier_out"); }

  std::string get(int rank, std::string_view key) override {
    std::string encoded;
    for (int index = 0;; ++index) {
      const auto piece = look_up(piece_key(rank, key, index));
      if (!piece || piece->empty()) fail_unpublished(rank, key);
      encoded.append(*piece, 1);
      if (piece->front() != more_pieces) return decode_value(encoded);
    }
  }

  void set_waiting(std::string_view description) override {
    if (board_) board_->write(rank_, description);
  }

  int universe_size() override {
    const PmiMessage reply = ask("cmd=get_universe_size", "universe_size");
    // Programs take a full universe to mean that they cannot spawn, and here they always can.
    return std::max(size_ + 1, parse_integer(reply.find("size").value_or("")).value_or(0));
  }

  std::string parent_port() override {
    if (is_mpiexec()) return take_parent_port_variable();
    if (std::getenv("PMI_SPAWNED") == nullptr) return {};
    return decode_value(look_up(parent_port_key).value_or(""));
  }

  ProcessManager &manager() override { return *this; }

  void finalize() override { demand("cmd=finalize", "finalize_ack"); }

  void abort(int status) override {
    std::fflush(nullptr);
    // Without the mutex, which another thread may hold for the whole of a fence.
    send_line(text("cmd=abort exitcode=", exit_status_of_abort(status)));
    _exit(exit_status_of_abort(status));
  }

 private:
  bool is_mpiexec() const override { return store_ == "transom"; }

  FileDescriptor spawn(std::span<const ChildProgram> programs, const std::string &port) override {
    if (is_mpiexec()) {
      const std::lock_guard lock(mutex_);
      return ask_mpiexec_to_spawn(socket_.get(), programs, port);
    }
    const PmiMessage reply = ask(hydra_spawn_request(programs, port), "spawn_result");
    if (!reply.succeeded()) {
      fail(ErrorClass::spawn, "the launcher refused: ", reply.find("msg").value_or("no reason"));
    }
    return {};
  }

  // Each value starts with a dot, since a server may refuse an empty one.
  bool publish_name(std::string_view service, std::string_view port) override {
    return ask(text("cmd=publish_name service=.", encode_value(service), " port=.",
                    encode_value(port)),
               "publish_result")
        .succeeded();
  }

  std::optional<std::string> look_up_name(std::string_view service) override {
    const PmiMessage reply =
        ask(text("cmd=lookup_name service=.", encode_value(service)), "lookup_result");
    const std::string_view port = reply.find("port").value_or("");
    if (!reply.succeeded() || port.empty()) return std::nullopt;
    return decode_value(port.substr(1));
  }

  bool unpublish_name(std::string_view service) override {
    return ask(text("cmd=unpublish_name service=.", encode_value(service)), "unpublish_result")
        .succeeded();
  }

  std::string piece_key(int rank, std::string_view key, int index) const {
    std::string name = text(encode_value(key), '-', rank, '-', index);
    if (std::ssize(name) >= key_limit_) {
      fail(ErrorClass::internal, "the key '", name, "' is past the launcher's limit of ",
           key_limit_, " bytes");
    }
    return name;
  }

  std::optional<std::string> look_up(std::string_view key) {
    const PmiMessage reply = ask(text("cmd=get kvsname=", store_, " key=", key), "get_result");
    if (!reply.succeeded()) return std::nullopt;
    return std::string(reply.find("value").value_or(""));
  }

  /// For a launcher that gives no mapping, as when it would not fit in one value.
  std::vector<int> exchange_host_names() {
    utsname system{};
    uname(&system);
    put("pmi.host", system.nodename);
    fence();
    std::vector<std::string> names(size_);
    for (int rank = 0; rank < size_; ++rank) names[rank] = get(rank, "pmi.host");
    return number_hosts(names);
  }

  PmiMessage demand(const std::string &request, std::string_view answer) {
    PmiMessage reply = ask(request, answer);
    if (!reply.succeeded()) {
      fail(ErrorClass::other, "the launcher refused '", PmiMessage(request).command(),
           "': ", reply.find("msg").value_or("it gave no reason"));
    }
    return reply;
  }

  PmiMessage ask(const std::string &request, std::string_view answer) {
    const std::lock_guard lock(mutex_);
    if (!send_line(request)) fail_system("write to the launcher");
    PmiMessage reply(receive_line());
    if (reply.command() != answer) {
      fail(ErrorClass::other, "the launcher answered '", reply.command(), "' in place of '", answer,
           "'");
    }
    return reply;
  }

  /// After a failed call: whether to make it again. Some launchers' sockets do not block.
  bool may_retry(short event) const {
    if (errno != EAGAIN) return errno == EINTR;
    pollfd wanted{socket_.get(), event, 0};
    poll(&wanted, 1, -1);
    return true;
  }

  bool send_line(const std::string &request) const {
    const std::string line = request + '\n';
    for (std::string_view rest = line; !rest.empty();) {
      const ssize_t sent = send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && !may_retry(POLLOUT)) return false;
      if (sent > 0) rest.remove_prefix(sent);
    }
    return true;
  }

  std::string receive_line() {
    for (;;) {
      if (auto line = take_line(input_)) return std::move(*line);
      std::array<char, 2048> buffer;
      const ssize_t received = recv(socket_.get(), buffer.data(), buffer.size(), 0);
      if (received == 0) fail(ErrorClass::other, "the launcher has closed its connection");
      if (received < 0 && !may_retry(POLLIN)) fail_system("read from the launcher");
      if (received > 0) input_.append(buffer.data(), received);
    }
  }

  int rank_;
  int size_;
  FileDescriptor socket_;
  std::unique_ptr<WaitBoard> board_;
  int application_ = 0;
  int key_limit_ = 0;
  int piece_length_ = 0;
  std::string store_;
  std::vector<int> hosts_;
  std::mutex mutex_;
  std::string input_;
};

}  // namespace

std::unique_ptr<Bootstrap> connect_pmi() {
  const int rank = integer_variable("PMI_RANK", 0);
  const int size = integer_variable("PMI_SIZE", 1);
  FileDescriptor socket = inherit_socket();
  return std::make_unique<PmiClient>(rank, size, std::move(socket), inherit_wait_board(size));
}

std::unique_ptr<Bootstrap> connect_pmi(FileDescriptor socket) {
  return std::make_unique<PmiClient>(0, 1, std::move(socket), nullptr);
}

}  // namespace transom::bootstrap
