// Opening and closing files, their views, and what can be asked of them.
#include "api/file_io.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/environment/job.hpp"
#include "c/errors/raising.hpp"
#include "c/file_io/access_forms.hpp"
#include "c/file_io/hint_file.hpp"
#include "c/file_io/representation.hpp"
#include "c/string_results.hpp"

namespace transom::shim {
namespace {

static_assert(io::mode::append == MPI_MODE_APPEND && io::mode::create == MPI_MODE_CREATE &&
              io::mode::delete_on_close == MPI_MODE_DELETE_ON_CLOSE &&
              io::mode::exclusive == MPI_MODE_EXCL && io::mode::read_only == MPI_MODE_RDONLY &&
              io::mode::read_write == MPI_MODE_RDWR &&
              io::mode::sequential == MPI_MODE_SEQUENTIAL &&
              io::mode::write_only == MPI_MODE_WRONLY);

/// The user's file of hints overrides the program.
auto hints_in(const InfoObject &info) {
  return [&info, overrides = hints_from_file()](std::string_view key) {
    const auto value = overrides ? overrides->get(key) : std::nullopt;
    return value ? value : info.get(key);
  };
}

io::Whence whence_of(int whence) {
  if (whence == MPI_SEEK_SET) return io::Whence::start;
  if (whence == MPI_SEEK_CUR) return io::Whence::current;
  if (whence == MPI_SEEK_END) return io::Whence::end;
  fail(ErrorClass::argument, "whence is ", whence,
       ", not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
}

datatype::DatatypePtr stored_view_type(const Representation &representation,
                                       const DatatypeObject &object, const char *parameter) {
  if (!object.type().is_committed()) {
    fail(ErrorClass::type, parameter, " is not committed: call MPI_Type_commit");
  }
  return representation.stored(keep_type(object));
}

}  // namespace

FileObject::FileObject(comm::Communicator &communicator, const char *name, int mode,
                       io::HintSource hints)
    : file(communicator, name, mode, hints),
      etype(keep_type(*find(MPI_BYTE))),
      filetype(etype),
      representation(&Representation::named("native")) {}

void raise_on_file(const FileObject &file, const Error &error) {
  throw OwnedError(error, file.handle, read_errhandler(file.errhandler));
}

void file_open(CommObject &comm, const char *filename, int amode, const InfoObject &info,
               MPI_File *fh) {
  *fh = MPI_FILE_NULL;
  const auto object =
      std::make_shared<FileObject>(require_intra(comm), filename, amode, hints_in(info));
  object->errhandler = errhandler_of(MPI_FILE_NULL);
  object->session_buffer = comm.session_buffer;
  *fh = object->handle = publish<MPI_File>(object);
}

void file_close(MPI_File *fh) {
  lookup(*fh, "fh");
  const auto object = share(*fh);
  const io::Fault fault = io::fault_of([&] { object->file.close(); });
  retire(fh);
  if (fault) raise_on_file(*object, *fault);
}

void abandon_files() {
  static auto *const kept = new std::vector<std::shared_ptr<void>>;
  for (const auto handle : handle_table<MPI_File>.live_handles()) {
    auto *object =
        static_cast<FileObject *>(kept->emplace_back(handle_table<MPI_File>.erase(handle)).get());
    if (const io::Fault fault = io::fault_of([&] { object->file.abandon(); })) {
      end_job(text(fault->what(), "; the program left the file open, so the job ends"),
              static_cast<int>(fault->error_class()));
    }
  }
  check_forgotten_requests();
}

void file_delete(const char *filename, const InfoObject & /*info*/) {
  io::Storage::remove(filename);
}

void file_set_size(FileObject &fh, MPI_Offset size) { fh.file.resize(size); }

void file_preallocate(FileObject &fh, MPI_Offset size) { fh.file.preallocate(size); }

void file_get_size(FileObject &fh, MPI_Offset *size) { *size = fh.file.size(); }

void file_get_group(FileObject &fh, MPI_Group *group) {
  *group = publish_group(fh.file.group(), fh.session_buffer);
}

void file_get_amode(FileObject &fh, int *amode) { *amode = fh.file.mode(); }

void file_set_info(FileObject &fh, const InfoObject &info) { fh.file.set_hints(hints_in(info)); }

void file_get_info(FileObject &fh, MPI_Info *info_used) {
  InfoObject info{fh.file.hints_in_force()};
  // A value that is too long for an info object would overrun the program's buffer.
  std::erase_if(info.entries,
                [](const auto &entry) { return entry.second.size() >= MPI_MAX_INFO_VAL; });
  info.set("mpi_memory_alloc_kinds", memory_kinds);
  *info_used = publish_info(std::move(info));
}

void file_set_atomicity(FileObject &fh, int flag) { fh.file.set_atomic(flag != 0); }

void file_get_atomicity(FileObject &fh, int *flag) { *flag = fh.file.is_atomic() ? 1 : 0; }

void file_sync(FileObject &fh) { fh.file.sync(); }

void file_set_view(FileObject &fh, MPI_Offset disp, DatatypeObject &etype, DatatypeObject &filetype,
                   const char *datarep, const InfoObject &info) {
  const Representation *representation = nullptr;
  datatype::DatatypePtr stored_etype;
  datatype::DatatypePtr stored_filetype;
  const io::Fault fault = io::fault_of([&] {
    representation = &Representation::named(datarep);
    stored_etype = stored_view_type(*representation, etype, "etype");
    stored_filetype = stored_view_type(*representation, filetype, "filetype");
  });
  fh.file.set_view(disp == MPI_DISPLACEMENT_CURRENT ? std::nullopt : std::optional(disp),
                   stored_etype, stored_filetype, hints_in(info), fault);
  fh.etype = keep_type(etype);
  fh.filetype = keep_type(filetype);
  fh.representation = representation;
}

void file_get_view(FileObject &fh, MPI_Offset *disp, MPI_Datatype *etype, MPI_Datatype *filetype,
                   char *datarep) {
  *disp = fh.file.displacement();
  *etype = publish_ingredient(fh.etype);
  *filetype = publish_ingredient(fh.filetype);
  copy_string(fh.representation->name, datarep, MPI_MAX_DATAREP_STRING);
}

void file_get_type_extent(FileObject &fh, DatatypeObject &datatype, IntegersOut extent) {
  extent.set(fh.representation->stored(keep_type(datatype))->extent());
}

void file_seek(FileObject &fh, MPI_Offset offset, int whence) {
  fh.file.seek(offset, whence_of(whence));
}

void file_seek_shared(FileObject &fh, MPI_Offset offset, int whence) {
  io::Whence origin = io::Whence::start;
  const io::Fault fault = io::fault_of([&] { origin = whence_of(whence); });
  fh.file.seek_shared(offset, origin, fault);
}

void file_get_position(FileObject &fh, MPI_Offset *offset) { *offset = fh.file.position(); }

void file_get_position_shared(FileObject &fh, MPI_Offset *offset) {
  *offset = fh.file.shared_position();
}

void file_get_byte_offset(FileObject &fh, MPI_Offset offset, MPI_Offset *disp) {
  *disp = fh.file.byte_offset(offset);
}

}  // namespace transom::shim
