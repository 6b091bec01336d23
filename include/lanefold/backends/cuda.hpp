// The back end for NVIDIA GPUs. Only nvcc can compile it.
#pragma once

#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/cuda/memory_resource.hpp>
#include <lanefold/backends/cuda/runtime.hpp>
#include <lanefold/backends/peek.hpp>
#include <lanefold/backends/stream_scratch.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold {

namespace detail {

// Whether nvcc's --default-stream makes null the per-thread stream in this unit.
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
constexpr bool null_is_per_thread = true;
#else
constexpr bool null_is_per_thread = false;
#endif

}  // namespace detail

// Enqueues work on a stream of the current device, and returns at once.
//
// The linker keeps one copy of an inline function, from any unit. So the constructors are templates, of which
// each meaning of the null stream gets its own copy, and nothing after them sees a null stream.
class cuda_backend {
 public:
  template <bool PerThread = detail::null_is_per_thread>
  constexpr cuda_backend() : null_is_per_thread_(PerThread) {}

  template <bool PerThread = detail::null_is_per_thread>
  explicit cuda_backend(cudaStream_t stream) : stream_(stream), null_is_per_thread_(PerThread) {}

  // This takes cuda::stream_ref and the like.
  template <class Stream, bool PerThread = detail::null_is_per_thread>
    requires requires(const Stream& stream) { cudaStream_t{stream.get()}; }
  explicit cuda_backend(const Stream& stream) : stream_(stream.get()), null_is_per_thread_(PerThread) {}

  // `memory` is an allocator, or a memory resource that outlives the calls.
  template <class Stream, class Memory, bool PerThread = detail::null_is_per_thread>
    requires requires(Memory&& memory) { detail::as_allocator(static_cast<Memory&&>(memory)); }
  cuda_backend(const Stream& stream, Memory&& memory) : cuda_backend(stream) {
    null_is_per_thread_ = PerThread;
    memory_ = detail::as_allocator(memory);
  }

  [[nodiscard]] const allocator& memory() const { return memory_; }

  [[nodiscard]] cudaStream_t stream() const {
    if (stream_ != nullptr) return stream_;
    return null_is_per_thread_ ? cudaStreamPerThread : cudaStreamLegacy;
  }

 private:
  cudaStream_t stream_ = nullptr;
  bool null_is_per_thread_;
  allocator memory_;
};

namespace detail {

inline runtime_stream stream_of(const cuda_backend& backend) { return {backend.stream(), backend.memory()}; }

// `call` says what waits for it.
inline runtime_stream stream_to_wait_for(const cuda_backend& backend, const char* call) {
  const runtime_stream stream = stream_of(backend);
  if (stream.is_capturing())
    throw_error(error_code::unsupported, {call, " waits for its stream, so no graph can capture it"});
  return stream;
}

// A kernel that is held to few registers does not link with a function that was compiled apart for more.
#if defined(__CUDACC_RDC__)
template <class Job, int Phase>
inline constexpr int block_bound = 0;
#else
template <class Job, int Phase>
inline constexpr int block_bound = possible_resident_blocks(least_resident_blocks<Job, Phase>);
#endif

template <class Job, int Phase = 0>
__global__ __launch_bounds__(max_block_threads, block_bound<Job, Phase>) void kernel_entry(const tiling tiles,
                                                                                           const Job job) {
  if constexpr (!is_team_job<Job>) declare_no_teams();
  if constexpr (kernel_phases<Job> == 1) {
    run_kernel(job, tiles);
  } else {
    run_kernel(job, tiling_in_phase<Phase>{tiles});
  }
}

template <class Job, int... Phase>
const void* entry_of_phase(int phase, index_list<Phase...>) {
  const void* const entries[] = {reinterpret_cast<const void*>(&kernel_entry<Job, Phase>)...};
  return entries[phase];
}

template <>
struct kernel_backend<cuda_backend> {
  static constexpr bool enqueues_work = true;

  static tuning device_tuning(const cuda_backend&) {
    const int major = device_attribute(cudaDevAttrComputeCapabilityMajor);
    const int minor = device_attribute(cudaDevAttrComputeCapabilityMinor);
    return tuning_for(major * 10 + minor);
  }

  // A kernel that touched such memory would leave the whole process unable to use the GPU.
  static void check_reachable(const cuda_backend& backend, const void* address, const char* what) {
    cudaPointerAttributes attributes{};
    check_cuda(cudaPointerGetAttributes(&attributes, address), "look up a pointer");
    if (attributes.type != cudaMemoryTypeUnregistered) return;
    if (device_attribute(cudaDevAttrPageableMemoryAccess) != 0) return;
    if (may_be_graph_memory(stream_of(backend), address)) return;
    refuse({what, " is in host memory that the GPU cannot reach"});
  }

  template <class Job>
  static void launch(const cuda_backend& backend, const Job& job, const schedule& plan, void* scratch) {
    const auto entry_of = [](int phase) {
      return entry_of_phase<Job>(phase, make_index_list<kernel_phases<Job>>{});
    };
    bool has_raised_limit[kernel_phases<Job>]{};

    // Starting while the kernel before it ends saves a microsecond a call.
    cudaLaunchAttribute early_start{};
    early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early_start.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{.gridDim = dim3(plan.tiles.tile_count),
                              .blockDim = dim3(plan.threads),
                              .dynamicSmemBytes = static_cast<uint64>(plan.shared_bytes),
                              .stream = backend.stream(),
                              .attrs = &early_start,
                              .numAttrs = may_start_early<Job>(entry_of(0)) ? 1U : 0U};

    stream_scratch<runtime_stream>::launch(stream_of(backend), plan, scratch, [&](tiling tiles) {
      const void* const entry = entry_of(tiles.phase);
      if (plan.shared_bytes > default_shared_limit && !has_raised_limit[tiles.phase])
        raise_shared_limit(entry);
      has_raised_limit[tiles.phase] = true;
      config.gridDim.x = tiles.tile_count;
      Job copy = job;
      void* parameters[] = {&tiles, &copy};
      check_cuda(cudaLaunchKernelExC(&config, entry, parameters), "launch the kernel");
    });
  }

  template <class Job>
  static finding inspect(const cuda_backend& backend, const Job& check, const schedule& plan) {
    return stream_scratch<runtime_stream>::inspect(
        stream_of(backend), [&](void* scratch) { launch(backend, check, plan, scratch); });
  }

 private:
  static constexpr int default_shared_limit = 48 << 10;

  // It depends on the code that this device runs, which may have been compiled for an older one.
  template <class Job>
  static bool may_start_early(const void* entry) {
    static thread_local int known_device = -1;
    static thread_local bool answer = false;
    if (const int device = current_device(); device != known_device) {
      cudaFuncAttributes attributes{};
      check_cuda(cudaFuncGetAttributes(&attributes, entry), "load the kernel");
      answer = attributes.ptxVersion >= first_architecture_that_waits;
      known_device = device;
    }
    return answer;
  }

  // The limit is always set to the same value, so that concurrent calls cannot lower it for one another.
  static void raise_shared_limit(const void* entry) {
    const int limit = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    check_cuda(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, limit),
               "raise the kernel's limit of shared memory");
  }
};

}  // namespace detail
}  // namespace lanefold
