#include "cache/binary_cache.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "cache/included_files.hpp"
#include "compile/compile.hpp"

namespace lanefold::runtime {
namespace {

// Stands in for inputs that cannot be known, so that the key matches no other.
std::string unique_mark() {
  static std::atomic<std::uint64_t> serial{0};
  return "unique " + std::to_string(serial++);
}

// The whole of what the compiler sees, not a hash of it: two programs can never be confused.
std::string key_of(const program& input) {
  std::string key;
  const auto add = [&](const std::string& part) { key += std::to_string(part.size()) + ":" + part; };
  add(std::to_string(static_cast<int>(input.backend)));
  add(compiler_identity(input.backend));
  add(input.arch.name());
  add(input.source);
  const std::optional<std::string> headers = included_files(input);
  add(headers ? *headers : unique_mark());
  for (const std::string& option : input.options) add(option);
  return key;
}

class binary_cache {
 public:
  const binary& find_or_compile(const program& input) {
    const std::string key = key_of(input);
    std::unique_lock lock(mutex_);
    compile_ended_.wait(lock, [&] { return !in_progress_.contains(key); });
    if (const auto found = binaries_.find(key); found != binaries_.end()) return found->second;

    in_progress_.insert(key);
    try {
      lock.unlock();
      binary compiled = compile(input);
      lock.lock();
      end_compile(key);
      return binaries_.emplace(key, std::move(compiled)).first->second;
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      end_compile(key);
      throw;
    }
  }

 private:
  void end_compile(const std::string& key) {
    in_progress_.erase(key);
    compile_ended_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable compile_ended_;
  std::unordered_set<std::string> in_progress_;
  std::unordered_map<std::string, binary> binaries_;
};

}  // namespace

const binary& cached_binary(const program& input) {
  // Never destroyed: plans may still run while the process exits.
  static auto* const cache = new binary_cache;
  return cache->find_or_compile(input);
}

}  // namespace lanefold::runtime
