// Java does not tell close() that an exception is on its way out of the try statement. The
// caller's bytecode does: compilers give that case its own copy of the cleanup, ending in a
// rethrow.
#include <classfile_constants.h>
#include <jvmti.h>

#include <array>
#include <cstdint>
#include <span>

#include "support.h"

namespace {

/// Of the instructions that a run of cleanup calls is made of. It is 0 for any other.
size_t length_of(int opcode) {
  if (opcode <= JVM_OPC_dconst_1 || opcode == JVM_OPC_pop) return 1;
  if (opcode >= JVM_OPC_iload_0 && opcode <= JVM_OPC_aload_3) return 1;
  if (opcode >= JVM_OPC_iload && opcode <= JVM_OPC_aload) return 2;
  if (opcode == JVM_OPC_bipush || opcode == JVM_OPC_ldc) return 2;
  if (opcode >= JVM_OPC_getstatic && opcode <= JVM_OPC_invokestatic) return 3;
  if (opcode == JVM_OPC_goto || opcode == JVM_OPC_ldc_w) return 3;
  return opcode == JVM_OPC_invokeinterface || opcode == JVM_OPC_invokedynamic ? 5 : 0;
}

/// Whether the code from `at` leads, with no condition, to the throw of a local variable.
bool rethrows(std::span<const unsigned char> code, size_t at) {
  bool has_variable = false;
  while (at < code.size() && length_of(code[at]) != 0) {
    const int opcode = code[at];
    has_variable =
        opcode == JVM_OPC_aload || (opcode >= JVM_OPC_aload_0 && opcode <= JVM_OPC_aload_3);
    const int step = opcode == JVM_OPC_goto ? static_cast<int16_t>(code[at + 1] << 8 | code[at + 2])
                                            : static_cast<int>(length_of(opcode));
    if (step <= 0) return false;
    at += static_cast<size_t>(step);
  }
  return has_variable && at < code.size() && code[at] == JVM_OPC_athrow;
}

jvmtiEnv *open_tools(JNIEnv *env) {
  JavaVM *machine = nullptr;
  jvmtiEnv *tools = nullptr;
  jvmtiCapabilities wanted{};
  wanted.can_get_bytecodes = 1;
  const bool is_open =
      env->GetJavaVM(&machine) == JNI_OK &&
      machine->GetEnv(reinterpret_cast<void **>(&tools), JVMTI_VERSION_1_2) == JNI_OK &&
      tools->AddCapabilities(&wanted) == JVMTI_ERROR_NONE;
  return is_open ? tools : nullptr;
}

}  // namespace

bool transom_isUnwinding(JNIEnv *env) {
  static jvmtiEnv *const tools = open_tools(env);
  std::array<jvmtiFrameInfo, 16> frames{};
  jint depth = 0;
  if (tools) tools->GetStackTrace(nullptr, 0, frames.size(), frames.data(), &depth);
  bool is_found = false;
  for (const jvmtiFrameInfo &frame : std::span(frames).first(static_cast<size_t>(depth))) {
    jint size = 0;
    unsigned char *code = nullptr;
    if (is_found || tools->GetBytecodes(frame.method, &size, &code) != JVMTI_ERROR_NONE) continue;
    is_found = rethrows({code, static_cast<size_t>(size)}, static_cast<size_t>(frame.location));
    tools->Deallocate(code);
  }
  return is_found;
}
