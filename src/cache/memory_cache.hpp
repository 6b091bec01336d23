// The binaries that are in use, and the bytes of those that were asked for last.
#pragma once

#include <sys/types.h>

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "cache/binary_cache.hpp"

namespace lanefold::runtime {

class memory_cache {
 public:
  // While it lives, other threads of this process wait for their turn at the same key.
  class turn {
   public:
    turn(memory_cache& cache, const std::string& key) : mutex_(cache.mutex_of(key)), lock_(*mutex_) {}

   private:
    std::shared_ptr<std::mutex> mutex_;
    std::scoped_lock<std::mutex> lock_;
  };

  static memory_cache& of_process();

  // Null if nothing uses it.
  shared_binary find_in_use(const std::string& key);
  void note_in_use(const std::string& key, const shared_binary& code);

  // These two deal in what encode_binary gives.
  std::optional<std::string> find_recent(const std::string& key);
  void keep_recent(const std::string& key, std::string encoded);

 private:
  struct recent_binary {
    std::string key;
    std::string encoded;
  };

  std::shared_ptr<std::mutex> mutex_of(const std::string& key);

  std::mutex mutex_;
  pid_t process_ = 0;  // That whose threads hold the turns.
  std::unordered_map<std::string, std::weak_ptr<std::mutex>> turns_;
  std::unordered_map<std::string, std::weak_ptr<const cached_code>> in_use_;
  std::list<recent_binary> recent_;  // The latest first.
};

}  // namespace lanefold::runtime
