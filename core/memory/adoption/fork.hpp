#pragma once

#include "base/function_ref.hpp"
#include "memory/system/raw_call.hpp"

// A child must not share pages that the program takes for private. They are given back before a
// fork, so that it costs what it always does, and traffic adopts them again. Stranded pages are
// copied for the child instead. None of this takes a lock that a signal could have interrupted.
namespace transom::memory {

/// For the hook on _Fork, which fork() calls last of all.
int fork_with(int (*original)());
/// For a system call that makes a child with its own address space.
long fork_by(const SystemCall &call);
/// For clone() without CLONE_VM. `start` takes the child's function and argument.
int clone_with(FunctionRef<int(int (*)(void *), void *)> start, int (*body)(void *),
               void *argument);

/// Covers the memory of MPI_Alloc_mem in a process that has no hooks.
void guard_forks_without_hooks();

}  // namespace transom::memory
