// Enqueues a compiled kernel on a stream.

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include <lanefold/backends/stream_scratch.hpp>

#include "launch/cuda_stream.hpp"
#include "launch/launcher.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

bool runs_on(const architecture& arch, int device) {
  if (arch.suffix == "a") return device == arch.number;
  const bool outlives_its_generation = arch.is_virtual && arch.suffix.empty();
  return device >= arch.number && (outlives_its_generation || device / 10 == arch.number / 10);
}

// A binary in the driver. It belongs to no context, and like the binary it is never unloaded.
class loaded_kernel {
 public:
  loaded_kernel(const binary& code, architecture arch)
      : code_(code),
        arch_(std::move(arch)),
        waits_for_earlier_kernels_(code.ptx.find("griddepcontrol.wait") != std::string::npos) {}

  // Only code that does its own waiting may; that for architectures before Hopper cannot.
  [[nodiscard]] bool may_start_early() const { return waits_for_earlier_kernels_; }

  // `device` is that of the current context. Only its first call takes a lock.
  cu::kernel ready_on(const cuda_driver& api, cu::device device) {
    const device_facts& facts = api.facts(device);
    std::atomic<bool>& is_ready = is_ready_[static_cast<std::size_t>(device)];
    if (!is_ready.load(std::memory_order_acquire)) {
      prepare(api, device, facts);
      is_ready.store(true, std::memory_order_release);
    }
    return kernel_;
  }

 private:
  void prepare(const cuda_driver& api, cu::device device, const device_facts& facts) {
    if (!runs_on(arch_, facts.architecture)) {
      fail(error_code::incompatible, "the plan was built for the architecture ", arch_.name(),
           " and cannot run on this sm_", facts.architecture, " device");
    }
    const std::scoped_lock lock(mutex_);
    if (kernel_ == nullptr) kernel_ = load(api);

    cu::function function = nullptr;
    api.check(api.get_function(&function, kernel_), "load the kernel onto the device");

    // Once, to the most that the device allows, so that no call has to change it for another.
    int static_bytes = 0;
    api.check(api.get_kernel_attribute(&static_bytes, cu::kernel_static_shared_bytes, kernel_, device),
              "describe the kernel");
    api.check(api.set_kernel_attribute(cu::kernel_max_dynamic_shared_bytes,
                                       facts.max_shared_bytes - static_bytes, kernel_, device),
              "raise the kernel's limit of shared memory");
  }

  cu::kernel load(const cuda_driver& api) {
    if (library_ == nullptr) {
      const std::string& image = arch_.is_virtual ? code_.ptx : code_.cubin;
      cu::library loaded = nullptr;
      api.check(api.load_library(&loaded, image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                "load the compiled code");
      library_ = loaded;
    }
    cu::kernel kernel = nullptr;
    api.check(api.get_kernel(&kernel, library_, entry_name), "find the kernel");
    return kernel;
  }

  const binary& code_;
  architecture arch_;
  bool waits_for_earlier_kernels_;
  std::mutex mutex_;
  cu::library library_ = nullptr;
  cu::kernel kernel_ = nullptr;
  std::array<std::atomic<bool>, max_devices> is_ready_{};
};

loaded_kernel& kernel_of(const binary& code, const architecture& arch) {
  static std::mutex mutex;
  static auto* const kernels = new std::map<const binary*, loaded_kernel>;
  const std::scoped_lock lock(mutex);
  return kernels->try_emplace(&code, code, arch).first->second;
}

// A kernel that touched other memory would leave the whole process unable to use the GPU.
bool is_reachable(const cuda_driver& api, const void* address) {
  int attribute = cu::pointer_memory_type;
  unsigned memory_type = 0;  // Stays zero for memory that the driver has never heard of.
  void* value = &memory_type;
  api.check(api.pointer_attributes(1, &attribute, &value, reinterpret_cast<cu::address>(address)),
            "look up a pointer");
  return memory_type != 0;
}

class cuda_launcher final : public launcher {
 public:
  explicit cuda_launcher(loaded_kernel& kernel) : kernel_(kernel) {}

  void run(bound_call& bound, const detail::schedule& steps, void* scratch) const override {
    const cuda_driver& api = driver();
    if (steps.tiles.tile_count == 0) return;
    const cuda_stream stream(api, bound.stream());
    const cu::kernel kernel = kernel_.ready_on(api, stream.device());

    if (!api.facts(stream.device()).reads_pageable_memory) {
      constexpr const char* unreachable = " is in host memory that the GPU cannot reach";
      for (const detail::buffer_use& use : bound.buffers()) {
        if (use.count == 0 || is_reachable(api, use.used_byte())) continue;
        refuse(detail::role_name(use.role), ", in slot ", bound.slot_of(use), ",", unreachable);
      }
      if (scratch != nullptr && !is_reachable(api, scratch)) refuse("the scratch", unreachable);
    }

    // Starting while the kernel before it ends saves a microsecond a call.
    cu::launch_attribute early_start{.id = cu::programmatic_stream_serialization, .value = {1}};
    const cu::launch_config config{.grid = {steps.tiles.tile_count, 1, 1},
                                   .block = {static_cast<unsigned>(steps.threads), 1, 1},
                                   .shared_bytes = static_cast<unsigned>(steps.shared_bytes),
                                   .stream = stream.handle(),
                                   .attributes = &early_start,
                                   .attribute_count = kernel_.may_start_early() ? 1U : 0U};
    detail::stream_scratch<cuda_stream>::launch(stream, steps, scratch, [&](const detail::tiling& tiles) {
      api.check(api.launch_kernel(&config, kernel, bound.kernel_parameters(tiles), nullptr),
                "launch the kernel");
    });
  }

 private:
  loaded_kernel& kernel_;
};

}  // namespace

std::unique_ptr<launcher> make_cuda_launcher(const binary& code, const architecture& arch, bool loads_now) {
  loaded_kernel& kernel = kernel_of(code, arch);
  if (loads_now) {
    if (const auto device = current_device(driver())) kernel.ready_on(driver(), *device);
  }
  return std::make_unique<cuda_launcher>(kernel);
}

}  // namespace lanefold::runtime
