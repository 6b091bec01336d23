#include "cache/memory_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::size_t most_recent_binaries = 128;
constexpr std::size_t most_recent_bytes = std::size_t{64} << 20;

template <class Map>
void forget_expired(Map& entries) {
  std::erase_if(entries, [](const auto& entry) { return entry.second.expired(); });
}

}  // namespace

memory_cache& memory_cache::of_process() {
  const fork_guard guard;
  // Never destroyed: other threads may still be building while the process exits.
  static auto* const cache = new memory_cache;
  return *cache;
}

std::shared_ptr<std::mutex> memory_cache::mutex_of(const std::string& key) {
  const fork_safe_lock lock(mutex_);
  // A forked child lacks the threads that were compiling, so their turns would never end.
  if (const pid_t process = getpid(); std::exchange(process_, process) != process) turns_.clear();
  forget_expired(turns_);
  std::weak_ptr<std::mutex>& known = turns_[key];
  std::shared_ptr<std::mutex> mutex = known.lock();
  if (!mutex) known = mutex = std::make_shared<std::mutex>();
  return mutex;
}

shared_binary memory_cache::find_in_use(const std::string& key) {
  const fork_safe_lock lock(mutex_);
  const auto found = in_use_.find(key);
  return found == in_use_.end() ? nullptr : found->second.lock();
}

void memory_cache::note_in_use(const std::string& key, const shared_binary& code) {
  const fork_safe_lock lock(mutex_);
  forget_expired(in_use_);
  in_use_[key] = code;
}

std::optional<std::string> memory_cache::find_recent(const std::string& key) {
  const fork_safe_lock lock(mutex_);
  const auto found = std::ranges::find(recent_, key, &recent_binary::key);
  if (found == recent_.end()) return std::nullopt;
  return found->encoded;
}

void memory_cache::keep_recent(const std::string& key, std::string encoded) {
  const fork_safe_lock lock(mutex_);
  std::erase_if(recent_, [&](const recent_binary& kept) { return kept.key == key; });
  recent_.push_front({.key = key, .encoded = std::move(encoded)});
  if (recent_.size() > most_recent_binaries) recent_.pop_back();

  std::size_t bytes = 0;
  std::erase_if(recent_, [&](const recent_binary& kept) {
    bytes += kept.key.size() + kept.encoded.size();
    return bytes > most_recent_bytes;
  });
}

}  // namespace lanefold::runtime
