#include "base/error.hpp"
#include "bootstrap/clients.hpp"

#ifdef TRANSOM_HAVE_PMIX

#include <pmix.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <optional>
#include <vector>

#include "base/settings.hpp"
#include "base/shared_library.hpp"
#include "bootstrap/process_mapping.hpp"

namespace transom::bootstrap {
namespace {

/// The functions of libpmix, which only a job under a PMIx launcher pays to load.
class Library {
  SharedLibrary library_{
      "PMIx",
      "libpmix.so.2",
      TRANSOM_PMIX_LIBRARY,
      {},
      {"libevent_core-2.1.so.7", "libevent_pthreads-2.1.so.7", "libhwloc.so.15", "libmunge.so.2"}};

 public:
  decltype(&PMIx_Init) init = library_.find<decltype(PMIx_Init)>("PMIx_Init");
  decltype(&PMIx_Finalize) finalize = library_.find<decltype(PMIx_Finalize)>("PMIx_Finalize");
  decltype(&PMIx_Abort) abort = library_.find<decltype(PMIx_Abort)>("PMIx_Abort");
  decltype(&PMIx_Put) put = library_.find<decltype(PMIx_Put)>("PMIx_Put");
  decltype(&PMIx_Commit) commit = library_.find<decltype(PMIx_Commit)>("PMIx_Commit");
  decltype(&PMIx_Fence) fence = library_.find<decltype(PMIx_Fence)>("PMIx_Fence");
  decltype(&PMIx_Get) get = library_.find<decltype(PMIx_Get)>("PMIx_Get");
  decltype(&PMIx_Spawn) spawn = library_.find<decltype(PMIx_Spawn)>("PMIx_Spawn");
  decltype(&PMIx_Publish) publish = library_.find<decltype(PMIx_Publish)>("PMIx_Publish");
  decltype(&PMIx_Lookup) lookup = library_.find<decltype(PMIx_Lookup)>("PMIx_Lookup");
  decltype(&PMIx_Unpublish) unpublish = library_.find<decltype(PMIx_Unpublish)>("PMIx_Unpublish");
  decltype(&PMIx_Error_string) explain =
      library_.find<decltype(PMIx_Error_string)>("PMIx_Error_string");
  decltype(&PMIx_Get_version) version =
      library_.find<decltype(PMIx_Get_version)>("PMIx_Get_version");
};

/// Frees the kinds of value that are asked for here. PMIx's own macro would link to the library.
struct FreeValue {
  void operator()(pmix_value_t *value) const {
    if (value->type == PMIX_STRING) std::free(value->data.string);
    if (value->type == PMIX_BYTE_OBJECT) std::free(value->data.bo.bytes);
    std::free(value);
  }
};
using Value = std::unique_ptr<pmix_value_t, FreeValue>;

pmix_info_t flag(std::string_view name) {
  pmix_info_t info{};
  name.copy(info.key, PMIX_MAX_KEYLEN);
  info.value.type = PMIX_BOOL;
  info.value.data.flag = true;
  return info;
}

pmix_info_t time_limit(std::int64_t seconds) {
  pmix_info_t info = flag(PMIX_TIMEOUT);
  info.value.type = PMIX_INT;
  info.value.data.integer = static_cast<int>(seconds);
  return info;
}

/// It points into the value.
pmix_info_t string_info(std::string_view name, const std::string &value) {
  pmix_info_t info = flag(name);
  info.value.type = PMIX_STRING;
  info.value.data.string = const_cast<char *>(value.c_str());
  return info;
}

/// The library may replace or free what an application points to, so all of it comes from malloc.
class Application {
 public:
  Application(pmix_app_t &app, const ChildProgram &program, const std::string &port) : app_(&app) {
    std::vector<std::string> variables = program.variables;
    variables.push_back(text(parent_port_variable, '=', port));
    if (!program.hosts.empty()) hints_.push_back(string_info(PMIX_HOST, program.hosts));
    if (!program.hostfile.empty()) hints_.push_back(string_info(PMIX_HOSTFILE, program.hostfile));
    app = {strdup(program.command[0].c_str()),
           copy(program.command),
           copy(variables),
           strdup(program.directory.c_str()),
           program.ranks,
           hints_.empty() ? nullptr : hints_.data(),
           hints_.size()};
  }
  Application(const Application &) = delete;
  Application &operator=(const Application &) = delete;
  ~Application() {
    for (char **list : {app_->argv, app_->env}) {
      for (char **word = list; *word != nullptr; ++word) std::free(*word);
      std::free(static_cast<void *>(list));
    }
    std::free(app_->cmd);
    std::free(app_->cwd);
  }

 private:
  static char **copy(const std::vector<std::string> &words) {
    auto **list = static_cast<char **>(std::calloc(words.size() + 1, sizeof(char *)));
    if (list == nullptr) throw std::bad_alloc();
    for (std::size_t at = 0; at < words.size(); ++at) list[at] = strdup(words[at].c_str());
    return list;
  }

  pmix_app_t *app_;
  std::vector<pmix_info_t> hints_;
};

class PmixClient final : public Bootstrap, private ProcessManager {
 public:
  PmixClient() {
    check(library_.init(&self_, nullptr, 0), "PMIx_Init");
    const auto size = number(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    if (!size) fail(ErrorClass::other, "the PMIx launcher gives no job size");
    application_ = number(self_.rank, PMIX_APPNUM).value_or(0);
    std::vector<std::string> names(*size);
    for (int rank = 0; rank < *size; ++rank) names[rank] = host_name(rank);
    hosts_ = number_hosts(names);
  }

  int rank() const override { return static_cast<int>(self_.rank); }
  int size() const override { return static_cast<int>(hosts_.size()); }
  int application_number() const override { return application_; }
  int host_of(int rank) const override { return hosts_[rank]; }

  void put(std::string_view key, std::string_view bytes) override {
    // PMIx does not carry an empty object, so one byte is added to each.
    std::string padded = text(bytes, '.');
    pmix_value_t value{};
    value.type = PMIX_BYTE_OBJECT;
    value.data.bo = {padded.data(), padded.size()};
    check(library_.put(PMIX_GLOBAL, own_key(key).c_str(), &value), "PMIx_Put");
  }

  void fence() override {
    check(library_.commit(), "PMIx_Commit");
    const pmix_info_t collect = flag(PMIX_COLLECT_DATA);
    check(library_.fence(nullptr, 0, &collect, 1), "PMIx_Fence");
  }

  std::string get(int rank, std::string_view key) override {
    Value value = look_up(rank, own_key(key));
    // PRRTE may hand over another host's data only on request, even after a collecting fence.
    if (!value && hosts_[rank] != hosts_[self_.rank]) {
      value = look_up(rank, own_key(key), time_limit(settings::network_timeout.value()));
    }
    if (!value || value->type != PMIX_BYTE_OBJECT || value->data.bo.size == 0) {
      fail_unpublished(rank, key);
    }
    return {value->data.bo.bytes, value->data.bo.size - 1};
  }

  int universe_size() override { return number(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE).value_or(0); }
  std::string parent_port() override { return take_parent_port_variable(); }
  ProcessManager &manager() override { return *this; }

  void finalize() override { check(library_.finalize(nullptr, 0), "PMIx_Finalize"); }

  void abort(int status) override {
    std::fflush(nullptr);
    library_.abort(exit_status_of_abort(status), "MPI_Abort", nullptr, 0);
    _exit(exit_status_of_abort(status));
  }

 private:
  FileDescriptor spawn(std::span<const ChildProgram> programs, const std::string &port) override {
    std::vector<pmix_app_t> apps(programs.size());
    std::list<Application> owners;
    for (std::size_t at = 0; at < apps.size(); ++at)
      owners.emplace_back(apps[at], programs[at], port);
    pmix_nspace_t job{};
    const pmix_status_t status = library_.spawn(nullptr, 0, apps.data(), apps.size(), job);
    if (status != PMIX_SUCCESS) {
      fail(ErrorClass::spawn, "the launcher refused with ", library_.explain(status),
           ": it may have too few free slots");
    }
    return {};
  }

  /// A key is shorter than a service's name may be.
  static std::string key_of_service(std::string_view service) {
    return own_key(text("name.", Hex{hash_of(service)}));
  }

  bool publish_name(std::string_view service, std::string_view port) override {
    const std::string value(port);
    const pmix_info_t name = string_info(key_of_service(service), value);
    return !look_up_name(service) && library_.publish(&name, 1) == PMIX_SUCCESS;
  }

  std::optional<std::string> look_up_name(std::string_view service) override {
    pmix_pdata_t found{};
    key_of_service(service).copy(found.key, PMIX_MAX_KEYLEN);
    if (library_.lookup(&found, 1, nullptr, 0) != PMIX_SUCCESS || found.value.type != PMIX_STRING) {
      return std::nullopt;
    }
    const std::unique_ptr<char, decltype(&std::free)> port(found.value.data.string, std::free);
    return port ? port.get() : "";
  }

  bool unpublish_name(std::string_view service) override {
    std::string key = key_of_service(service);
    std::array<char *, 2> keys{key.data(), nullptr};
    return library_.unpublish(keys.data(), nullptr, 0) == PMIX_SUCCESS;
  }

  static std::string own_key(std::string_view key) { return text("transom.", key); }

  void check(pmix_status_t status, const char *function) const {
    if (status != PMIX_SUCCESS) {
      fail(ErrorClass::other, function, " failed with ", library_.explain(status), " (",
           library_.version(), "): the launcher may need another libpmix on LD_LIBRARY_PATH");
    }
  }

  /// By default it does not let the server wait for a key that nobody will put.
  Value look_up(pmix_rank_t rank, const std::string &key,
                const pmix_info_t &option = flag(PMIX_IMMEDIATE)) const {
    pmix_proc_t process = self_;
    process.rank = rank;
    pmix_value_t *value = nullptr;
    if (library_.get(&process, key.c_str(), &option, 1, &value) != PMIX_SUCCESS) return nullptr;
    return Value(value);
  }

  std::optional<int> number(pmix_rank_t rank, const char *key) const {
    const Value value = look_up(rank, key);
    if (!value || (value->type != PMIX_UINT32 && value->type != PMIX_INT)) return std::nullopt;
    return static_cast<int>(value->data.uint32);
  }

  std::string host_name(int rank) const {
    if (const auto node = number(rank, PMIX_NODEID)) return text(*node);
    const Value name = look_up(rank, PMIX_HOSTNAME);
    if (!name || name->type != PMIX_STRING) {
      fail(ErrorClass::other, "the PMIx launcher gives no host for rank ", rank);
    }
    return name->data.string;
  }

  Library library_;
  pmix_proc_t self_{};
  int application_ = 0;
  std::vector<int> hosts_;
};

}  // namespace

std::unique_ptr<Bootstrap> connect_pmix() { return std::make_unique<PmixClient>(); }

std::string describe_pmix_support() {
  try {
    return text("available: ", Library().version());
  } catch (const Error &error) {
    return text("unavailable: ", error.what());
  }
}

}  // namespace transom::bootstrap

#else

namespace transom::bootstrap {

std::unique_ptr<Bootstrap> connect_pmix() {
  fail(ErrorClass::other,
       "the launcher speaks PMIx, but Transom was built without it: install libpmix-dev and build "
       "again, or use mpiexec, Hydra or srun --mpi=pmi2");
}

std::string describe_pmix_support() { return "unavailable: built without PMIx"; }

}  // namespace transom::bootstrap

#endif
