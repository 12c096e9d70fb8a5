#include "c/file_io/returned_errors.hpp"

#include <array>
#include <atomic>

#include "api/file_io.hpp"
#include "c/environment/job.hpp"

namespace transom::shim {
namespace {

/// It has no destructor, since a program may call MPI from its own exit handlers.
struct Report {
  void assign(int new_code, std::string_view message) {
    code = new_code;
    text.at(message.copy(text.data(), text.size() - 1)) = '\0';
  }

  int code = MPI_SUCCESS;
  std::array<char, 2 * MPI_MAX_ERROR_STRING> text{};
};

struct Reports {
  Report returned;
  Report failed_open;
};

/// On the heap, to keep the library's thread-local storage small.
thread_local Reports *file_reports = nullptr;

Reports &own_file_reports() {
  thread_local struct Owner {
    ~Owner() { delete std::exchange(file_reports, nullptr); }
  } owner;
  if (file_reports == nullptr) file_reports = new Reports;
  return *file_reports;
}

/// The rest are refused arguments, which tests and libraries provoke on purpose.
bool means_lost_data(std::string_view function, int code) {
  return code == MPI_ERR_NO_SPACE || code == MPI_ERR_QUOTA || code == MPI_ERR_FILE ||
         code == MPI_ERR_IN_STATUS || (code == MPI_ERR_IO && function != "MPI_File_set_view");
}

}  // namespace

void note_returned_file_error(MPI_File file, std::string_view function, int code,
                              std::string report, bool has_default_handler) {
  Reports &reports = own_file_reports();
  // Programs probe with an open or a delete. A failed open matters once its null handle is used.
  if (file == MPI_FILE_NULL && code != MPI_ERR_FILE) {
    if (function == "MPI_File_open") reports.failed_open.assign(code, report);
    return;
  }
  if (code == MPI_ERR_FILE && reports.failed_open.code != MPI_SUCCESS) {
    report += text("; before that, ", reports.failed_open.text.data());
  }
  reports.returned.assign(code, report);
  static std::atomic<bool> has_warned{false};
  if (has_default_handler && means_lost_data(function, code) && !has_warned.exchange(true)) {
    print_report(report);
  }
}

void forget_returned_file_error() {
  if (file_reports != nullptr) file_reports->returned.code = MPI_SUCCESS;
}

void error_unseen(int errorcode) {
  if (errorcode == MPI_SUCCESS || file_reports == nullptr) return;
  const Report &report = file_reports->returned;
  if (report.code != errorcode) return;
  end_job(
      text(report.text.data(), "; the program takes no error code from this call, so the job ends"),
      errorcode);
}

}  // namespace transom::shim
