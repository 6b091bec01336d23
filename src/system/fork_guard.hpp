// A forked child has only the thread that forked, so a lock that another thread held would never be freed.
#pragma once

#include <mutex>

namespace lanefold::runtime {

// While one lives, a fork by another thread waits. Guards nest, but their thread must not wait for another
// that has yet to take one.
class fork_guard {
 public:
  fork_guard();
  fork_guard(const fork_guard&) = delete;
  fork_guard& operator=(const fork_guard&) = delete;
  ~fork_guard();
};

// For a new thread whose whole life lies within another thread's guard. Its own guards then never wait.
void share_fork_guard();

// Holds a mutex, which no child will find locked.
class fork_safe_lock {
 public:
  explicit fork_safe_lock(std::mutex& mutex) : lock_(mutex) {}

 private:
  fork_guard guard_;
  std::scoped_lock<std::mutex> lock_;
};

}  // namespace lanefold::runtime
