#pragma once

#include <memory>
#include <string>

#include "comm/communicator.hpp"
#include "datatype/buffer.hpp"

namespace transom::rma {
class Window;
}

namespace transom::io {

/// An allocated window that starts as zeros, and that every rank may access at any time.
class OpenWindow {
 public:
  /// Collective. It fails on all ranks or on none.
  OpenWindow(comm::Communicator &communicator, std::int64_t bytes, std::string name);

  std::byte *data() const;
  /// `place` is the layout at the displacement.
  void put(const datatype::Buffer &data, int rank, std::int64_t displacement,
           const datatype::Datatype &place);
  void get(const datatype::Buffer &data, int rank, std::int64_t displacement,
           const datatype::Datatype &place);
  /// Completes this rank's puts and gets.
  void flush();
  /// Atomic, and complete when it returns.
  std::int64_t fetch_and_apply(datatype::Operation operation, std::int64_t operand, int rank,
                               std::int64_t displacement);

  /// Collective.
  void close();
  /// Local, for a job that ends with the window open.
  void abandon();

 private:
  std::shared_ptr<rma::Window> window_;
};

}  // namespace transom::io
