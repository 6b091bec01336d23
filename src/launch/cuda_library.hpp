// Code in the driver, which stays there for as long as a plan, a graph or queued work can use it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "launch/cuda_stream.hpp"
#include "launch/module.hpp"

namespace lanefold::runtime {

// Only hold_for_graph may be called by several threads at once.
class cuda_library {
 public:
  cuda_library(const cuda_driver& api, const std::string& image, module_needs needs);
  cuda_library(const cuda_library&) = delete;
  cuda_library& operator=(const cuda_library&) = delete;
  ~cuda_library();

  // Takes a library from its last plan, and tears it down unless a graph holds it.
  static void retire(std::unique_ptr<cuda_library> library);

  // Unloads the retired libraries that no graph holds. The driver first waits for the work that is queued, so
  // this belongs beside a load, which may wait too, and not in a plan's destructor.
  static void unload_retired();

  [[nodiscard]] cu::kernel find_kernel(const char* name) const;

  // The graph that `stream` is capturing keeps this library, as do its copies and instances.
  void hold_for_graph(const cuda_stream& stream);

  // The rest is for private modules. Each context has its own copy of a module's variables.
  [[nodiscard]] bool is_set_up_for(const cuda_stream& stream) const;
  void set_up_for(const cuda_stream& stream);
  // Makes the tear-down wait for what is now queued on the stream.
  void note_work(const cuda_stream& stream);
  [[nodiscard]] heap_counts read_heap_counts(const cuda_stream& stream) const;

 private:
  struct last_work {
    std::uint64_t stream_id;
    cu::event done;
  };

  struct set_up_context {
    cu::context handle;
    std::uint64_t id;
    std::vector<last_work> work;
  };

  [[nodiscard]] bool is_held() const { return graph_holds_.load(std::memory_order_acquire) > 0; }
  void await_destroyed_graphs() const;
  void tear_down() noexcept;

  const cuda_driver& api_;
  module_needs needs_;
  cu::library handle_ = nullptr;
  std::atomic<std::int64_t> graph_holds_{0};
  std::vector<set_up_context> contexts_;
};

}  // namespace lanefold::runtime
