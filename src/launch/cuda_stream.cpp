#include "launch/cuda_stream.hpp"

#include <array>
#include <mutex>

namespace lanefold::runtime {
namespace {

// The default pool returns its memory at every synchronisation, and mapping it again is slow.
cu::pool scratch_pool(const cuda_driver& api, cu::device device) {
  static std::mutex mutex;
  static std::array<cu::pool, max_devices> pools{};
  const std::scoped_lock lock(mutex);
  cu::pool& pool = pools.at(static_cast<std::size_t>(device));
  if (pool == nullptr) {
    const cu::pool_properties properties{.location = device};
    cu::pool created = nullptr;
    api.check(api.create_pool(&created, &properties), "create a pool for scratch");
    pool = created;
    std::uint64_t bytes_to_keep = 64 << 20;
    api.check(api.set_pool_attribute(pool, cu::pool_release_threshold, &bytes_to_keep),
              "set up the pool for scratch");
  }
  return pool;
}

}  // namespace

cu::context current_context(const cuda_driver& api) {
  cu::context context = nullptr;
  api.check(api.get_current_context(&context), "find the current context");
  return context;
}

std::optional<cu::device> current_device(const cuda_driver& api) {
  if (current_context(api) == nullptr) return std::nullopt;
  cu::device device = 0;
  api.check(api.current_device(&device), "find the current device");
  return device;
}

cuda_stream::context_loan::~context_loan() {
  if (previous) api.set_current_context(*previous);
}

void cuda_stream::context_loan::borrow(cu::context wanted, cu::context current) {
  if (wanted == current) return;
  api.check(api.set_current_context(wanted), "switch to the stream's context");
  previous = current;
}

cuda_stream::cuda_stream(const cuda_driver& api, void* handle)
    : api_(api), handle_(static_cast<cu::stream>(handle)), loan_(api) {
  const cu::context current = current_context(api_);
  if (current == nullptr) provide_context();

  int capture_status = cu::not_capturing;
  api_.check(api_.stream_capture_status(handle_, &capture_status), "query the stream");
  is_capturing_ = capture_status != cu::not_capturing;

  // Some drivers refuse questions about a stream under capture, whose context is normally current anyway.
  if (current != nullptr && !is_default() && !is_capturing_) {
    cu::context own = nullptr;
    api_.check(api_.stream_context(handle_, &own), "find the stream's context");
    loan_.borrow(own, current);
  }
  api_.check(api_.current_device(&device_), "find the current device");
}

bool cuda_stream::is_default() const {
  return reinterpret_cast<std::uintptr_t>(handle_) <= cu::last_default_stream;
}

// For a thread that has not used CUDA yet. Failing the stream's own context, it is given the first
// device's primary one to keep, as the CUDA runtime would give it.
void cuda_stream::provide_context() {
  cu::context context = nullptr;
  if (!is_default() && api_.stream_context(handle_, &context) == cu::success) {
    loan_.borrow(context, nullptr);
    return;
  }
  api_.check(api_.retain_primary_context(&context, 0), "start the device");
  api_.check(api_.set_current_context(context), "make the device current");
}

std::uint64_t cuda_stream::id() const {
  unsigned long long id = 0;
  api_.check(api_.stream_id(handle_, &id), "identify the stream");
  return id;
}

void* cuda_stream::allocate(std::uint64_t bytes) const {
  cu::address memory = 0;
  // A graph owns what is allocated while it is captured, whatever the pool.
  const cu::result outcome =
      is_capturing_ ? api_.allocate(&memory, bytes, handle_)
                    : api_.allocate_from_pool(&memory, bytes, scratch_pool(api_, device_), handle_);
  api_.check(outcome, "allocate scratch");
  return reinterpret_cast<void*>(memory);
}

void cuda_stream::clear(void* memory, std::uint64_t bytes) const {
  api_.check(api_.fill_bytes(reinterpret_cast<cu::address>(memory), 0, bytes, handle_), "clear scratch");
}

void cuda_stream::release(void* memory) const {
  api_.release(reinterpret_cast<cu::address>(memory), handle_);
}

void cuda_stream::read(void* to, const void* from, std::uint64_t bytes) const {
  api_.check(api_.synchronize_stream(handle_), "wait for a check");
  api_.check(api_.copy_to_host(to, reinterpret_cast<cu::address>(from), bytes), "read a check's result");
}

}  // namespace lanefold::runtime
