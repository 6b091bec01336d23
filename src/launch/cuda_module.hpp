// A plan's code, made ready wherever it is called.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include <lanefold/simt/tiling.hpp>

#include "compile/program.hpp"
#include "launch/cuda_library.hpp"

namespace lanefold::runtime {

// It needs no driver until it is first made ready. The binary must outlive it.
class cuda_module {
 public:
  // Unless `needs` is private, all the plans of one binary share a module.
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
    return kernels_.front();
  }

  // The same for the current context, which a private module starts if there is none.
  void load_now(const cuda_driver& api);

  // Launches a phase's kernel, once it is ready for the stream, and keeps the code for as long as that needs
  // it.
  void launch(const cuda_driver& api, const cuda_stream& stream, const cu::launch_config& config,
              void** parameters, int phase = 0);

  heap_counts read_heap_counts(const cuda_driver& api, const cuda_stream& stream);

 private:
  void prepare_shared(const cuda_driver& api, cu::device device);
  void prepare_private(const cuda_driver& api, const cuda_stream& stream);
  void load_onto(const cuda_driver& api, cu::device device);

  const binary& code_;
  architecture arch_;
  module_needs needs_;
  bool waits_for_earlier_kernels_;
  std::mutex mutex_;
  std::unique_ptr<cuda_library> library_;
  std::array<cu::kernel, detail::max_kernel_phases> kernels_{};
  std::array<std::atomic<bool>, max_devices> is_ready_{};
};

}  // namespace lanefold::runtime
