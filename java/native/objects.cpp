// What only native code can make or look into.
#include "support.h"
#include "support/extents.hpp"

void *transom_addressOf(JNIEnv *env, jobject direct_buffer) {
  return env->GetDirectBufferAddress(direct_buffer);
}

jobject transom_newView(JNIEnv *env, void *address, int bytes) {
  return env->NewDirectByteBuffer(address, bytes);
}

jstring transom_overrunText(JNIEnv *env, MPI_Count low, MPI_Count high, MPI_Count bytes) {
  return env->NewStringUTF(transom::support::overrun_text("", {low, high}, bytes).c_str());
}

void transom_measure(MPI_Datatype datatype, void *measures) {
  *static_cast<transom::support::Measures *>(measures) = transom::support::measures_of(datatype);
}

bool transom_isIntercepted() {
  // The compiler would take two names for two functions.
  auto *volatile called = &MPI_Wait;
  return called != &PMPI_Wait;
}

int transom_descriptorOf(JNIEnv *env, jobject channel) {
  jmethodID getter = env->GetMethodID(env->GetObjectClass(channel), "getFDVal", "()I");
  const int descriptor = getter ? env->CallIntMethod(channel, getter) : -1;
  env->ExceptionClear();
  return descriptor;
}
