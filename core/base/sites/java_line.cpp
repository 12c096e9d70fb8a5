#include "base/sites/interpreters.hpp"

#ifdef TRANSOM_HAVE_JVMTI

#include <dlfcn.h>
#include <jvmti.h>

#include <array>
#include <map>
#include <mutex>
#include <span>

#include "base/text.hpp"

namespace transom::sites {
namespace {

JavaVM *running_machine() {
  void *library = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
  auto *list = reinterpret_cast<decltype(JNI_GetCreatedJavaVMs) *>(
      dlsym(library != nullptr ? library : RTLD_DEFAULT, "JNI_GetCreatedJavaVMs"));
  JavaVM *machine = nullptr;
  jsize count = 0;
  return list != nullptr && list(&machine, 1, &count) == JNI_OK && count > 0 ? machine : nullptr;
}

jvmtiEnv *connect_to(JavaVM &machine) {
  jvmtiEnv *tools = nullptr;
  if (machine.GetEnv(reinterpret_cast<void **>(&tools), JVMTI_VERSION_1_2) != JNI_OK)
    return nullptr;
  jvmtiCapabilities wanted{};
  wanted.can_get_line_numbers = wanted.can_get_source_file_name = 1;
  tools->AddCapabilities(&wanted);
  return tools;
}

std::string take_text(jvmtiEnv &tools, char *characters) {
  std::string copy = characters != nullptr ? characters : "?";
  tools.Deallocate(reinterpret_cast<unsigned char *>(characters));
  return copy;
}

int line_number(jvmtiEnv &tools, const jvmtiFrameInfo &frame) {
  jint count = 0;
  jvmtiLineNumberEntry *table = nullptr;
  if (tools.GetLineNumberTable(frame.method, &count, &table) != JVMTI_ERROR_NONE) return 0;
  jvmtiLineNumberEntry best{-1, 0};
  for (const auto &entry : std::span(table, count)) {
    if (entry.start_location <= frame.location && entry.start_location > best.start_location)
      best = entry;
  }
  tools.Deallocate(reinterpret_cast<unsigned char *>(table));
  return best.line_number;
}

/// Empty for a frame of the bindings or of the class library.
std::string describe_frame(jvmtiEnv &tools, const jvmtiFrameInfo &frame) {
  jclass owner = nullptr;
  char *signature = nullptr;
  char *file = nullptr;
  char *method = nullptr;
  if (tools.GetMethodDeclaringClass(frame.method, &owner) != JVMTI_ERROR_NONE) return {};
  tools.GetClassSignature(owner, &signature, nullptr);
  const std::string type = take_text(tools, signature);
  for (const char *package : {"Lmpi/", "Ljava/", "Ljdk/"}) {
    if (type.starts_with(package)) return {};
  }
  tools.GetSourceFileName(owner, &file);
  tools.GetMethodName(frame.method, &method, nullptr, nullptr);
  return text(take_text(tools, file), ':', line_number(tools, frame), " in ",
              take_text(tools, method));
}

}  // namespace

const std::string *java_line() {
  static JavaVM *const machine = running_machine();
  void *attached = nullptr;
  if (machine == nullptr || machine->GetEnv(&attached, JNI_VERSION_1_8) != JNI_OK) return nullptr;
  static jvmtiEnv *const tools = connect_to(*machine);
  std::array<jvmtiFrameInfo, 12> frames{};
  jint count = 0;
  if (tools == nullptr ||
      tools->GetStackTrace(nullptr, 0, frames.size(), frames.data(), &count) != JVMTI_ERROR_NONE) {
    return nullptr;
  }
  static std::mutex mutex;
  static auto *const known = new std::map<std::pair<jmethodID, jlocation>, std::string>;
  const std::lock_guard guard(mutex);
  for (const jvmtiFrameInfo &frame : std::span(frames.data(), count)) {
    const auto [entry, is_new] = known->try_emplace({frame.method, frame.location});
    if (is_new) entry->second = describe_frame(*tools, frame);
    if (!entry->second.empty()) return &entry->second;
  }
  return nullptr;
}

}  // namespace transom::sites

#else

const std::string *transom::sites::java_line() { return nullptr; }

#endif
