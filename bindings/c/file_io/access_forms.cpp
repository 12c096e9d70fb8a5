#include "c/file_io/access_forms.hpp"

#include "c/environment/job.hpp"
#include "c/errors/error_codes.hpp"
#include "c/file_io/representation.hpp"
#include "c/requests/request_object.hpp"
#include "c/requests/status.hpp"

namespace transom::shim {
namespace {

void set_file_status(MPI_Status *status, MPI_Count bytes) {
  set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, bytes);
}

io::Call call_for(const FileObject &fh, const AccessKind &kind, const AccessBuffer &buffer) {
  io::Call call{{kind.direction, {}, nullptr}, kind.pointer, kind.is_collective, kind.offset};
  attempt(call.fault, [&] {
    require_non_negative(buffer.count, "count", ErrorClass::count);
    call.access.memory = checked_buffer(buffer.address, buffer.count, buffer.type, "buf");
    if (call.access.memory.bytes() == 0) return;
    call.access.conversion = fh.representation->conversion(buffer.type);
  });
  return call;
}

class FileRequest final : public RequestObject {
 public:
  FileRequest(std::shared_ptr<FileObject> file, io::AccessRequestPtr operation)
      : file_(std::move(file)), operation_(std::move(operation)) {}

  bool is_complete() const override { return operation_->is_complete(); }
  std::string subject() const override { return operation_->subject(); }

  void report(MPI_Status *status) override {
    is_reported_ = true;
    set_file_status(status, operation_->moved.in_memory);
    if (const io::Fault fault = operation_->failure()) raise_on_file(*file_, *fault);
  }

  /// The outcome must be known now, since nobody will ask for it later.
  void abandon(MPI_Request handle) override {
    operation_->wait();
    take_request(handle)->release();
  }

  void release() override {
    const io::Fault fault = is_reported_ || !is_complete() ? std::nullopt : operation_->failure();
    if (!fault) return;
    const int code = static_cast<int>(fault->error_class());
    end_job(text(subject(), " failed with ", name_of_code(code), ": ", fault->what(),
                 "; the program did not wait for its request, so the job ends"),
            code);
  }

 private:
  std::shared_ptr<FileObject> file_;
  io::AccessRequestPtr operation_;
  bool is_reported_ = false;
};

}  // namespace

void perform(FileObject &fh, const AccessKind &kind, const AccessBuffer &buffer,
             MPI_Status *status) {
  set_file_status(status, 0);
  set_file_status(status, fh.file.perform(call_for(fh, kind, buffer)));
}

MPI_Request launch(FileObject &fh, const AccessKind &kind, const AccessBuffer &buffer) {
  return publish<MPI_Request>(
      make_pooled<FileRequest>(share(fh.handle), fh.file.start(call_for(fh, kind, buffer))));
}

void begin_split(FileObject &fh, const AccessKind &kind, const AccessBuffer &buffer) {
  io::Call call = call_for(fh, kind, buffer);
  // A program may or may not end a split collective whose beginning failed.
  if (fh.split && !fh.split->fault) {
    call.fault.emplace(ErrorClass::io, text("a split collective on ", fh.file.description(),
                                            " has begun and has not ended"));
    fh.file.perform(std::move(call));
    return;
  }
  FileObject::Split &split = fh.split.emplace(FileObject::Split{kind.direction, kind.pointer});
  attempt(split.fault, [&] { split.bytes = fh.file.perform(std::move(call)); });
  if (split.fault) throw Error(*split.fault);
}

void end_split(FileObject &fh, io::Direction direction, io::Pointer pointer, MPI_Status *status) {
  if (!fh.split || fh.split->direction != direction || fh.split->pointer != pointer) {
    fail(ErrorClass::io, "no split collective of this kind has begun on ", fh.file.description());
  }
  const FileObject::Split split = std::move(*fh.split);
  fh.split.reset();
  set_file_status(status, split.bytes);
  if (split.fault) throw Error(*split.fault);
}

void check_forgotten_requests() {
  for (const auto handle : handle_table<MPI_Request>.live_handles()) {
    auto *request = dynamic_cast<FileRequest *>(find(reinterpret_cast<MPI_Request>(handle)));
    if (request != nullptr) request->release();
  }
}

}  // namespace transom::shim
