#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/file_descriptor.hpp"
#include "launcher/line_merger.hpp"
#include "launcher/options.hpp"

namespace transom::launcher {

/// Carries the ranks' stdout and stderr to mpiexec's. It has a thread of its own, so that a slow
/// reader holds up the output but never the ending of a job.
class Output {
 public:
  explicit Output(Labels labels);
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;
  ~Output();

  /// Jobs are numbered from 1. The pipes are read after the next start().
  void add_rank(int job, int rank, FileDescriptor out, FileDescriptor error);
  void start();
  /// No rank will be added, so the output ends with the last pipe.
  void close();

  /// Forwards what the pipes hold now, and waits for no more.
  void stop();
  /// Becomes readable once all output has been written.
  int finished_event() const { return finished_.get(); }
  /// Waits for that. Returns the errno of a write that lost output, or 0.
  int join();
  /// After join(): makes stderr ready for a message of mpiexec's own.
  void finish_line() const;

 private:
  struct Sink {
    int descriptor;
    LineMerger merger;
    int error = 0;
  };
  struct Pipe {
    FileDescriptor descriptor;
    Sink *sink;
    int stream;
  };

  struct NewPipe {
    FileDescriptor descriptor;
    Sink *sink;
    std::string label;
  };

  void add_pipe(int job, int rank, FileDescriptor pipe, Sink &sink, std::string_view stream_name);
  bool take_new_pipes();
  void run();
  bool wait_and_read();
  std::size_t read_from(Pipe &pipe);
  void drain(Pipe &pipe);
  static void close_pipe(Pipe &pipe);
  void flush();

  Labels labels_;
  /// One if stdout and stderr are the same file, so that their lines do not mix either.
  std::vector<Sink> sinks_;
  std::vector<Pipe> pipes_;
  /// Guards the two members below, whose changes `news_` announces to the thread.
  std::mutex mutex_;
  std::vector<NewPipe> new_pipes_;
  bool is_closed_ = false;
  FileDescriptor news_;
  FileDescriptor stop_;
  FileDescriptor finished_;
  std::thread thread_;
};

}  // namespace transom::launcher
