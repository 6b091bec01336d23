#include "launch/cuda_module.hpp"

#include <map>

#include "refuse.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {

std::shared_ptr<cuda_module> cuda_module::of(const binary& code, const architecture& arch,
                                             const module_needs& needs) {
  if (needs.is_private()) return std::make_shared<cuda_module>(code, arch, needs);

  static std::mutex mutex;
  const fork_safe_lock lock(mutex);
  static auto* const modules = new std::map<const binary*, std::weak_ptr<cuda_module>>;
  std::erase_if(*modules, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<cuda_module>& known = (*modules)[&code];
  std::shared_ptr<cuda_module> shared = known.lock();
  if (!shared) known = shared = std::make_shared<cuda_module>(code, arch, needs);
  return shared;
}

cuda_module::cuda_module(const binary& code, architecture arch, module_needs needs)
    : code_(code),
      arch_(std::move(arch)),
      needs_(std::move(needs)),
      waits_for_earlier_kernels_(code.ptx.find("griddepcontrol.wait") != std::string::npos) {}

cuda_module::~cuda_module() {
  if (library_) cuda_library::retire(std::move(library_));
}

void cuda_module::load_now(const cuda_driver& api) {
  const relaxed_capture relaxed(api);
  if (!needs_.is_private()) {
    if (const auto device = current_device(api)) prepare_shared(api, *device);
    return;
  }
  if (current_context(api) == nullptr) provide_context(api);
  // The legacy stream refuses even questions while a stream that it would join is being captured.
  cu::stream created = nullptr;
  api.check(api.create_stream(&created, cu::non_blocking_stream), "create a stream");
  const std::unique_ptr<cu::opaque_stream, decltype(api.destroy_stream)> own(created, api.destroy_stream);
  prepare_private(api, cuda_stream(api, own.get()));
}

void cuda_module::launch(const cuda_driver& api, const cuda_stream& stream, const cu::launch_config& config,
                         void** parameters, int phase) {
  if (stream.is_capturing()) library_->hold_for_graph(stream);
  api.check(api.launch_kernel(&config, kernels_.at(phase), parameters, nullptr), "launch the kernel");
  if (needs_.is_private() && !stream.is_capturing()) {
    const std::scoped_lock lock(mutex_);
    library_->note_work(stream);
  }
}

heap_counts cuda_module::read_heap_counts(const cuda_driver& api, const cuda_stream& stream) {
  ready_for(api, stream);
  api.check(api.synchronize_stream(stream.handle()), "wait for the stream");
  return library_->read_heap_counts(stream);
}

void cuda_module::prepare_shared(const cuda_driver& api, cu::device device) {
  std::atomic<bool>& is_ready = is_ready_[api.index_of(device)];
  if (is_ready.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(mutex_);
  load_onto(api, device);
  is_ready.store(true, std::memory_order_release);
}

void cuda_module::prepare_private(const cuda_driver& api, const cuda_stream& stream) {
  const std::scoped_lock lock(mutex_);
  if (library_ && library_->is_set_up_for(stream)) return;
  if (stream.is_capturing()) {
    refuse(
        "a plan with callbacks or counts cannot be set up during graph capture: compute with it once before");
  }
  load_onto(api, stream.device());
  library_->set_up_for(stream);
}

void cuda_module::load_onto(const cuda_driver& api, cu::device device) {
  const device_facts& facts = api.facts(device);
  if (!arch_.runs_on(facts.architecture)) {
    fail(error_code::incompatible, "the plan was built for the architecture ", arch_.name(),
         " and cannot run on this sm_", facts.architecture, " device");
  }
  if (!library_) {
    cuda_library::unload_retired();
    const std::string& ptx = code_.linked_ptx.empty() ? code_.ptx : code_.linked_ptx;
    library_ = std::make_unique<cuda_library>(api, arch_.is_virtual ? ptx : code_.cubin, needs_);
  }
  for (int phase = 0; phase < needs_.phases; ++phase) {
    cu::kernel& kernel = kernels_.at(phase);
    if (kernel == nullptr) kernel = library_->find_kernel(entry_of_phase(phase).c_str());

    cu::function function = nullptr;
    api.check(api.get_function(&function, kernel), "load the kernel onto the device");

    // Once, to the most that the device allows, so that no call has to change it for another.
    const int static_bytes = api.kernel_attribute(cu::kernel_static_shared_bytes, kernel, device);
    api.check(api.set_kernel_attribute(cu::kernel_max_dynamic_shared_bytes,
                                       facts.max_shared_bytes - static_bytes, kernel, device),
              "raise the kernel's limit of shared memory");
  }
}

}  // namespace lanefold::runtime
