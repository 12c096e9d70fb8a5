#include "launcher/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"

namespace transom::launcher {
namespace {

LineMerger merger_for(int descriptor) {
  // At a terminal, someone is waiting for the lines that an unfinished one holds up.
  return LineMerger(std::chrono::seconds(isatty(descriptor) != 0 ? 1 : 5));
}

bool are_same_file(int one, int other) {
  struct stat first {};
  struct stat second {};
  return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

FileDescriptor make_event() {
  FileDescriptor event(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!event) fail_system("create an event");
  return event;
}

}  // namespace

Output::Output(Labels labels)
    : labels_(labels), news_(make_event()), stop_(make_event()), finished_(make_event()) {
  sinks_.push_back({STDOUT_FILENO, merger_for(STDOUT_FILENO)});
  if (!are_same_file(STDOUT_FILENO, STDERR_FILENO)) {
    sinks_.push_back({STDERR_FILENO, merger_for(STDERR_FILENO)});
  }
}

Output::~Output() {
  stop();
  join();
}

void Output::add_rank(int job, int rank, FileDescriptor out, FileDescriptor error) {
  add_pipe(job, rank, std::move(out), sinks_.front(), "stdout");
  add_pipe(job, rank, std::move(error), sinks_.back(), "stderr");
}

void Output::add_pipe(int job, int rank, FileDescriptor pipe, Sink &sink,
                      std::string_view stream_name) {
  std::string label;
  if (labels_ == Labels::rank) label = text('[', job == 1 ? "" : text(job, ','), rank, "] ");
  if (labels_ == Labels::rank_and_stream)
    label = text('[', job, ',', rank, "]<", stream_name, ">: ");
  fcntl(pipe.get(), F_SETFL, O_NONBLOCK);
  const std::lock_guard guard(mutex_);
  new_pipes_.push_back({std::move(pipe), &sink, std::move(label)});
}

/// Returns true if more may come.
bool Output::take_new_pipes() {
  const std::lock_guard guard(mutex_);
  for (auto &[descriptor, sink, label] : std::exchange(new_pipes_, {})) {
    pipes_.push_back({std::move(descriptor), sink, sink->merger.add_stream(std::move(label))});
  }
  return !is_closed_;
}

void Output::start() {
  eventfd_write(news_.get(), 1);
  if (!thread_.joinable()) thread_ = std::thread(&Output::run, this);
}

void Output::close() {
  const std::lock_guard guard(mutex_);
  is_closed_ = true;
  eventfd_write(news_.get(), 1);
}

void Output::stop() { eventfd_write(stop_.get(), 1); }

int Output::join() {
  if (thread_.joinable()) thread_.join();
  for (const Sink &sink : sinks_) {
    // A reader that has left, such as head, wants no more.
    if (sink.error != 0 && sink.error != EPIPE) return sink.error;
  }
  return 0;
}

void Output::finish_line() const {
  if (sinks_.back().merger.is_mid_line()) write_all(STDERR_FILENO, "\n");
}

void Output::run() {
  while (wait_and_read()) flush();
  std::erase_if(pipes_, [](const Pipe &pipe) { return !pipe.descriptor; });
  take_new_pipes();
  for (Pipe &pipe : pipes_) drain(pipe);
  flush();
  eventfd_write(finished_.get(), 1);
}

bool Output::wait_and_read() {
  std::erase_if(pipes_, [](const Pipe &pipe) { return !pipe.descriptor; });
  std::vector<pollfd> wanted;
  bool any_open = take_new_pipes();
  for (Pipe &pipe : pipes_) {
    // The rank then gets SIGPIPE, as it would without mpiexec in between.
    if (pipe.sink->error != 0) close_pipe(pipe);
    any_open = any_open || pipe.descriptor;
    const bool is_full = pipe.sink->merger.is_full(pipe.stream);
    wanted.push_back({is_full ? -1 : pipe.descriptor.get(), POLLIN, 0});
  }
  if (!any_open) return false;
  wanted.push_back({news_.get(), POLLIN, 0});
  wanted.push_back({stop_.get(), POLLIN, 0});

  std::optional<Time> deadline;
  for (const Sink &sink : sinks_) {
    if (const auto due = sink.merger.next_deadline()) {
      deadline = std::min(deadline.value_or(*due), *due);
    }
  }
  poll(wanted.data(), wanted.size(), milliseconds_until(deadline));
  for (std::size_t at = 0; at < pipes_.size(); ++at) {
    if (wanted[at].revents != 0) read_from(pipes_[at]);
  }
  if (eventfd_t count = 0; wanted[pipes_.size()].revents != 0) eventfd_read(news_.get(), &count);
  return wanted.back().revents == 0;
}

std::size_t Output::read_from(Pipe &pipe) {
  std::array<char, 65536> buffer;
  const ssize_t length = read(pipe.descriptor.get(), buffer.data(), buffer.size());
  if (length > 0) {
    pipe.sink->merger.receive(pipe.stream, std::string_view(buffer.data(), length), now());
    return length;
  }
  if (length == 0 || (errno != EAGAIN && errno != EINTR)) close_pipe(pipe);
  return 0;
}

void Output::drain(Pipe &pipe) {
  int left = 0;
  if (pipe.descriptor) ioctl(pipe.descriptor.get(), FIONREAD, &left);
  while (left > 0) {
    const std::size_t length = read_from(pipe);
    left = length > 0 ? left - static_cast<int>(length) : 0;
  }
  close_pipe(pipe);
}

void Output::close_pipe(Pipe &pipe) {
  const FileDescriptor closing = std::move(pipe.descriptor);
  pipe.sink->merger.end(pipe.stream);
}

void Output::flush() {
  const Time time = now();
  for (Sink &sink : sinks_) {
    const std::string bytes = sink.merger.take(time);
    if (sink.error == 0 && !write_all(sink.descriptor, bytes)) sink.error = errno;
  }
}

}  // namespace transom::launcher
