#include "launch/cuda_library.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "refuse.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

// A library as the current context has it.
class module_in_context final : public loaded_module {
 public:
  module_in_context(const cuda_driver& api, cu::library library) : api_(api), library_(library) {}

  [[nodiscard]] void* native_handle() const override {
    void* handle = nullptr;
    return api_.get_module(&handle, library_) == cu::success ? handle : nullptr;
  }

 private:
  [[nodiscard]] std::optional<module_variable> find(const char* name) const override {
    cu::address address = 0;
    std::size_t bytes = 0;
    const cu::result outcome = api_.get_variable(&address, &bytes, library_, name);
    if (outcome == cu::not_found) return std::nullopt;
    api_.check(outcome, "find a variable");
    return module_variable{.address = reinterpret_cast<void*>(address), .bytes = bytes};
  }

  void copy_in(void* variable, const void* data, std::size_t bytes) const override {
    api_.check(api_.copy_to_device(reinterpret_cast<cu::address>(variable), data, bytes, copy_stream()),
               "write a variable");
    api_.check(api_.synchronize_stream(copy_stream()), "write a variable");
  }

  void copy_out(void* data, const void* variable, std::size_t bytes) const override {
    api_.check(api_.copy_to_host(data, reinterpret_cast<cu::address>(variable), bytes, copy_stream()),
               "read a variable");
    api_.check(api_.synchronize_stream(copy_stream()), "read a variable");
  }

  // It follows a callback's work on either default stream. The legacy one would also join other streams, and
  // so spoil their capture.
  static cu::stream copy_stream() { return reinterpret_cast<cu::stream>(cu::per_thread_stream); }

  const cuda_driver& api_;
  cu::library library_;
};

// What a tear-down gets once its context has been destroyed.
class lost_module final : public loaded_module {
 public:
  [[nodiscard]] void* native_handle() const override { return nullptr; }

 private:
  [[noreturn]] static void fail_as_lost() {
    fail(error_code::device_failed, "the module's context has been destroyed, and its variables with it");
  }

  [[nodiscard]] std::optional<module_variable> find(const char* /*name*/) const override { fail_as_lost(); }
  void copy_in(void* /*variable*/, const void* /*data*/, std::size_t /*bytes*/) const override {
    fail_as_lost();
  }
  void copy_out(void* /*data*/, const void* /*variable*/, std::size_t /*bytes*/) const override {
    fail_as_lost();
  }
};

using library_list = std::vector<std::unique_ptr<cuda_library>>;

std::mutex retired_mutex;

// Only under the mutex. Never destroyed: the driver may be gone by the time that the process exits.
library_list& retired_libraries() {
  static auto* const libraries = new library_list;
  return *libraries;
}

}  // namespace

cuda_library::cuda_library(const cuda_driver& api, const std::string& image, module_needs needs)
    : api_(api), needs_(std::move(needs)) {
  api_.check(api_.load_library(&handle_, image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0),
             "load the compiled code");
}

cuda_library::~cuda_library() {
  tear_down();
  const relaxed_capture relaxed(api_);
  api_.unload_library(handle_);
}

void cuda_library::retire(std::unique_ptr<cuda_library> library) {
  if (!library->needs_.callbacks.empty()) library->await_destroyed_graphs();
  if (!library->is_held()) library->tear_down();
  const fork_safe_lock lock(retired_mutex);
  retired_libraries().push_back(std::move(library));
}

void cuda_library::unload_retired() {
  library_list unused;  // Destroyed after the lock, since a tear-down may destroy other plans.
  const fork_safe_lock lock(retired_mutex);
  library_list& retired = retired_libraries();
  for (std::unique_ptr<cuda_library>& library : retired) {
    if (!library->is_held()) unused.push_back(std::move(library));
  }
  std::erase(retired, nullptr);
}

// The driver reports a graph's end a little late, from a thread of its own. A program that destroys its
// graphs and then the plan should still see the tear-down there and then.
void cuda_library::await_destroyed_graphs() const {
  constexpr int most_milliseconds = 50;
  for (int waited = 0; waited < most_milliseconds && is_held(); ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

cu::kernel cuda_library::find_kernel(const char* name) const {
  cu::kernel kernel = nullptr;
  api_.check(api_.get_kernel(&kernel, handle_, name), "find the kernel");
  return kernel;
}

void cuda_library::hold_for_graph(const cuda_stream& stream) {
  constexpr const char* action = "tie the code to the graph";
  int status = cu::not_capturing;
  cu::graph graph = nullptr;
  api_.check(api_.stream_capture_info(stream.handle(), &status, nullptr, &graph, nullptr, nullptr), action);
  if (status != cu::capture_is_active) return;  // The capture has failed already, as the launch will say.

  const auto release = [](void* library) {
    static_cast<cuda_library*>(library)->graph_holds_.fetch_sub(1, std::memory_order_release);
  };
  cu::user_object hold = nullptr;
  api_.check(api_.create_user_object(&hold, this, release, 1, cu::user_object_without_sync), action);
  ++graph_holds_;
  const cu::result outcome = api_.retain_in_graph(graph, hold, 1, 0);
  api_.release_user_object(hold, 1);
  api_.check(outcome, action);
}

bool cuda_library::is_set_up_for(const cuda_stream& stream) const {
  return std::ranges::count(contexts_, id_of(api_, stream.full_context()), &set_up_context::id) > 0;
}

void cuda_library::set_up_for(const cuda_stream& stream) {
  const cu::context context = stream.full_context();
  const std::uint64_t id = id_of(api_, context);
  context_loan loan(api_);
  loan.borrow(context, current_context(api_));
  contexts_.reserve(contexts_.size() + 1);  // So that a set-up which succeeds is never forgotten.
  module_in_context(api_, handle_).set_up(needs_);
  contexts_.push_back({.handle = context, .id = id, .work = {}});
}

// Waiting for the whole context instead would spoil every capture in it.
void cuda_library::note_work(const cuda_stream& stream) {
  set_up_context& context =
      *std::ranges::find(contexts_, id_of(api_, stream.full_context()), &set_up_context::id);
  const std::uint64_t stream_id = stream.id();
  auto reusable = std::ranges::find_if(context.work, [&](const last_work& work) {
    return work.stream_id == stream_id || api_.query_event(work.done) == cu::success;
  });
  if (reusable == context.work.end()) {
    context_loan loan(api_);
    loan.borrow(context.handle, current_context(api_));
    cu::event done = nullptr;
    api_.check(api_.create_event(&done, cu::event_without_timing), "create an event");
    reusable = context.work.insert(reusable, {.stream_id = stream_id, .done = done});
  }
  reusable->stream_id = stream_id;
  api_.check(api_.record_event(reusable->done, stream.handle()), "record an event");
}

heap_counts cuda_library::read_heap_counts(const cuda_stream& stream) const {
  context_loan loan(api_);
  loan.borrow(stream.full_context(), current_context(api_));
  return module_in_context(api_, handle_).read_heap_counts();
}

// Failures are passed over: a context that is broken has nothing left to wait for.
void cuda_library::tear_down() noexcept {
  if (contexts_.empty()) return;
  const relaxed_capture relaxed(api_);
  cu::context own = nullptr;
  api_.get_current_context(&own);
  for (const set_up_context& context : contexts_) {
    unsigned long long id = 0;
    if (api_.context_id(context.handle, &id) != cu::success || id != context.id) {
      lost_module().tear_down(needs_);
      continue;
    }
    api_.set_current_context(context.handle);
    for (const last_work& work : context.work) {
      api_.synchronize_event(work.done);
      api_.destroy_event(work.done);
    }
    module_in_context(api_, handle_).tear_down(needs_);
    api_.set_current_context(own);
  }
  contexts_.clear();
}

}  // namespace lanefold::runtime
