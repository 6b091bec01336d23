#include "launch/cuda_stream.hpp"

#include <array>
#include <mutex>

#include <lanefold/backends/stream_scratch.hpp>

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

cuda_stream::cuda_stream(const cuda_driver& api, void* handle, const allocator& memory)
    : api_(api), handle_(static_cast<cu::stream>(handle)), memory_(memory), relaxed_(api), loan_(api) {
  const cu::context current = current_context(api_);
  if (!is_default()) {
    loan_.borrow(own_context(), current);
  } else if (current == nullptr) {
    provide_context(api_);
  }

  int capture_status = cu::not_capturing;
  api_.check(api_.stream_capture_status(handle_, &capture_status), "query the stream");
  is_capturing_ = capture_status != cu::not_capturing;
  api_.check(api_.current_device(&device_), "find the current device");
}

bool cuda_stream::is_default() const {
  return reinterpret_cast<std::uintptr_t>(handle_) <= cu::per_thread_stream;
}

// CUDA 12's cuStreamGetCtx refuses the streams of green contexts.
cu::context cuda_stream::own_context() const {
  constexpr const char* action = "find the stream's context";
  cu::context context = nullptr;
  if (api_.stream_contexts == nullptr) {
    api_.check(api_.stream_context(handle_, &context), action);
    return context;
  }
  cu::green_context green = nullptr;
  api_.check(api_.stream_contexts(handle_, &context, &green), action);
  if (green != nullptr) api_.check(api_.context_from_green(&context, green), action);
  return context;
}

cu::context cuda_stream::full_context() const {
  if (api_.stream_contexts == nullptr) return current_context(api_);
  cu::context context = nullptr;
  cu::green_context green = nullptr;
  api_.check(api_.stream_contexts(handle_, &context, &green), "find the stream's context");
  return context;
}

// Where the driver cannot divide a device, it may also refuse to say what a context has of it.
int cuda_stream::multiprocessors() const {
  cu::device_resource share;
  const bool is_known =
      api_.context_resource != nullptr &&
      api_.context_resource(current_context(api_), &share, cu::multiprocessor_resource) == cu::success;
  return is_known ? static_cast<int>(share.multiprocessors) : api_.facts(device_).multiprocessors;
}

std::uint64_t cuda_stream::context_id() const { return id_of(api_, nullptr); }

std::uint64_t cuda_stream::id() const {
  unsigned long long id = 0;
  api_.check(api_.stream_id(handle_, &id), "identify the stream");
  return id;
}

void* cuda_stream::allocate(std::uint64_t bytes) const {
  cu::address memory = 0;
  cu::result outcome = cu::success;
  if (!api_.facts(device_).has_pools) {
    if (is_capturing_) detail::refuse_capture_without_pools();
    outcome = api_.allocate_now(&memory, bytes);
  } else if (is_capturing_) {
    outcome = api_.allocate(&memory, bytes, handle_);  // The graph owns it, whatever the pool.
  } else {
    outcome = api_.allocate_from_pool(&memory, bytes, scratch_pool(api_, device_), handle_);
  }
  api_.check(outcome, "allocate scratch");
  return reinterpret_cast<void*>(memory);
}

void cuda_stream::clear(void* memory, std::uint64_t bytes) const {
  api_.check(api_.fill_bytes(reinterpret_cast<cu::address>(memory), 0, bytes, handle_), "clear scratch");
}

void cuda_stream::copy(void* to, const void* from, std::uint64_t bytes) const {
  api_.check(api_.copy(detail::address_of(to), detail::address_of(from), bytes, handle_), "copy an output");
}

void cuda_stream::copy_rows(void* to, const void* from, std::uint64_t bytes, std::uint64_t rows,
                            std::uint64_t pitch) const {
  const cu::row_copy copy{.from = {.first = detail::address_of(from), .pitch = pitch},
                          .to = {.first = detail::address_of(to), .pitch = pitch},
                          .row_bytes = bytes,
                          .rows = rows};
  api_.check(api_.copy_rows(&copy, handle_), "copy an output");
}

void cuda_stream::release(void* memory) const {
  const auto address = reinterpret_cast<cu::address>(memory);
  if (api_.facts(device_).has_pools) {
    api_.release(address, handle_);
    return;
  }
  api_.synchronize_stream(handle_);
  api_.release_now(address);
}

void cuda_stream::read(void* to, const void* from, std::uint64_t bytes) const {
  api_.check(api_.copy_to_host(to, reinterpret_cast<cu::address>(from), bytes, handle_),
             "read a check's result");
  api_.check(api_.synchronize_stream(handle_), "wait for a check");
}

}  // namespace lanefold::runtime
