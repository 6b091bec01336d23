#include "system/fork_guard.hpp"

#include <pthread.h>

namespace lanefold::runtime {
namespace {

// Guards read and a fork writes. A fork goes first, or overlapping compiles could hold it off for good.
pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
thread_local int guard_depth = 0;

// A guarded thread may fork, as the driver does to run nvidia-modprobe, and must not wait for itself.
void before_fork() {
  if (guard_depth == 0) pthread_rwlock_wrlock(&fork_gate);
}

void after_fork_in_parent() {
  if (guard_depth == 0) pthread_rwlock_unlock(&fork_gate);
}

// The lock still counts the threads that were waiting for it in the parent.
void after_fork_in_child() {
  fork_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  if (guard_depth > 0) pthread_rwlock_rdlock(&fork_gate);
}

[[gnu::constructor]] void register_fork_gate() {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

}  // namespace

fork_guard::fork_guard() {
  if (guard_depth++ == 0) pthread_rwlock_rdlock(&fork_gate);
}

void share_fork_guard() { ++guard_depth; }

fork_guard::~fork_guard() {
  if (--guard_depth == 0) pthread_rwlock_unlock(&fork_gate);
}

}  // namespace lanefold::runtime
