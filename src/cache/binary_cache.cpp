#include "cache/binary_cache.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "cache/binary_encoding.hpp"
#include "cache/disk_cache.hpp"
#include "cache/program_key.hpp"
#include "cache/restored_headers.hpp"
#include "cache/tool_identity.hpp"
#include "compile/compile.hpp"

namespace lanefold::runtime {
namespace {

struct made_binary {
  binary code;
  bool fits_its_key = true;
};

class memory_cache {
 public:
  const binary& find_or_make(const std::string& key, const header_set& headers,
                             const std::function<made_binary()>& make) {
    std::unique_lock lock(mutex_);
    work_ended_.wait(lock, [&] { return !in_progress_.contains(key); });
    if (const auto found = binaries_.find(key); found != binaries_.end()) return found->second;

    in_progress_.insert(key);
    try {
      lock.unlock();
      made_binary made = make();
      lock.lock();
      end_work(key);
      const binary& kept = made.fits_its_key ? binaries_.emplace(key, std::move(made.code)).first->second
                                             : strays_.emplace_back(std::move(made.code));
      headers_.emplace(&kept, headers);
      return kept;
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      end_work(key);
      throw;
    }
  }

  const header_set& headers_of(const binary& code) {
    const std::scoped_lock lock(mutex_);
    return headers_.at(&code);
  }

 private:
  void end_work(const std::string& key) {
    in_progress_.erase(key);
    work_ended_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable work_ended_;
  std::unordered_set<std::string> in_progress_;
  std::unordered_map<std::string, binary> binaries_;
  std::deque<binary> strays_;  // No key finds these, but plans use them.
  std::unordered_map<const binary*, header_set> headers_;
};

memory_cache& binaries_in_memory() {
  // Never destroyed: plans may still run while the process exits.
  static auto* const cache = new memory_cache;
  return *cache;
}

std::optional<binary> binary_on_disk(const std::string& key, backend_kind backend) {
  const std::optional<std::string> encoded = find_on_disk(key);
  if (!encoded) return std::nullopt;
  try {
    return decode_binary(*encoded, backend);
  } catch (const error&) {
    return std::nullopt;  // A library that it needs may have gone.
  }
}

enum class header_origin : char { files, restored };

// `find_headers` gives the headers that `compile_it` would read at that moment.
const binary& find_or_compile(const program& input, header_origin origin,
                              const std::function<header_set()>& find_headers,
                              const std::function<binary()>& compile_it) {
  const auto key_with = [&](const header_set& headers) {
    // Line information from restored headers names files that are gone, and must not serve other builds.
    return key_of(input, headers) + static_cast<char>(headers.files.empty() ? header_origin::files : origin);
  };
  const header_set headers = find_headers();
  const std::string key = key_with(headers);
  return binaries_in_memory().find_or_make(key, headers, [&]() -> made_binary {
    if (!key_covers_all_inputs(input, headers)) return {.code = compile_it(), .fits_its_key = false};
    if (auto found = binary_on_disk(key, input.backend)) return {std::move(*found)};

    made_binary made{compile_it()};
    // If a header or a tool changed meanwhile, this is not the binary that the key stands for.
    confirm_tools(input);
    made.fits_its_key = key_with(find_headers()) == key;
    if (made.fits_its_key) store_on_disk(key, encode_binary(made.code));
    return made;
  });
}

}  // namespace

const binary& cached_binary(const program& input) {
  const auto find_headers = [&] { return included_files(input); };
  return find_or_compile(input, header_origin::files, find_headers, [&] { return compile(input); });
}

const binary& cached_binary(const program& input, const header_set& headers) {
  const auto find_headers = [&] { return headers; };
  return find_or_compile(input, header_origin::restored, find_headers,
                         [&] { return compile_with_headers(input, headers); });
}

const binary& adopt_binary(std::string_view encoded, backend_kind backend, const header_set& headers) {
  encoder key;
  key.string("adopted");
  key.u32(static_cast<std::uint32_t>(backend));
  key.string(encoded);
  encode_headers(key, headers);
  return binaries_in_memory().find_or_make(key.bytes(), headers,
                                           [&] { return made_binary{decode_binary(encoded, backend)}; });
}

const header_set& headers_of(const binary& code) { return binaries_in_memory().headers_of(code); }

}  // namespace lanefold::runtime
