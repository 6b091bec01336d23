// A plan's code in the driver.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "compile/program.hpp"
#include "launch/cuda_stream.hpp"
#include "launch/module.hpp"

namespace lanefold::runtime {

// It needs no driver until it is first made ready.
class cuda_module {
 public:
  // Unless `needs` is private, every plan of this binary gets the same module, which is never unloaded.
  static std::shared_ptr<cuda_module> of(const binary& code, const architecture& arch,
                                         const module_needs& needs);

  cuda_module(const binary& code, architecture arch, module_needs needs);
  cuda_module(const cuda_module&) = delete;
  cuda_module& operator=(const cuda_module&) = delete;
  ~cuda_module();

  // Only code that does its own waiting may; that for architectures before Hopper cannot.
  [[nodiscard]] bool may_start_early() const { return waits_for_earlier_kernels_; }

  // Loads and sets up the code where `stream` runs. For a shared module, only the first call takes a lock.
  cu::kernel ready_for(const cuda_driver& api, const cuda_stream& stream) {
    if (needs_.is_private()) {
      prepare_private(api, stream);
    } else {
      prepare_shared(api, stream.device());
    }
    return kernel_;
  }

  // The same for the current context, which a private module starts if there is none.
  void load_now(const cuda_driver& api);

  heap_counts read_heap_counts(const cuda_driver& api, const cuda_stream& stream);

 private:
  void prepare_shared(const cuda_driver& api, cu::device device);
  void prepare_private(const cuda_driver& api, const cuda_stream& stream);
  void load(const cuda_driver& api);
  void load_onto(const cuda_driver& api, cu::device device);

  const binary& code_;
  architecture arch_;
  module_needs needs_;
  bool waits_for_earlier_kernels_;
  std::mutex mutex_;
  const cuda_driver* api_ = nullptr;  // Set with the library.
  cu::library library_ = nullptr;
  cu::kernel kernel_ = nullptr;
  std::array<std::atomic<bool>, max_devices> is_ready_{};
  std::vector<cu::context> set_up_in_;  // Each context has its own copy of a module's variables.
};

}  // namespace lanefold::runtime
