#include "launch/cuda_module.hpp"

#include <algorithm>
#include <map>

#include "refuse.hpp"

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
    api_.check(api_.copy_to_device(reinterpret_cast<cu::address>(variable), data, bytes), "write a variable");
    // The copy may still be under way, and a non-blocking stream would not wait for it.
    api_.check(api_.synchronize_stream(nullptr), "write a variable");
  }

  void copy_out(void* data, const void* variable, std::size_t bytes) const override {
    api_.check(api_.copy_to_host(data, reinterpret_cast<cu::address>(variable), bytes), "read a variable");
  }

  const cuda_driver& api_;
  cu::library library_;
};

}  // namespace

std::shared_ptr<cuda_module> cuda_module::of(const binary& code, const architecture& arch,
                                             const module_needs& needs) {
  if (needs.is_private()) return std::make_shared<cuda_module>(code, arch, needs);

  static std::mutex mutex;
  static auto* const modules = new std::map<const binary*, std::shared_ptr<cuda_module>>;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<cuda_module>& shared = (*modules)[&code];
  if (!shared) shared = std::make_shared<cuda_module>(code, arch, needs);
  return shared;
}

cuda_module::cuda_module(const binary& code, architecture arch, module_needs needs)
    : code_(code),
      arch_(std::move(arch)),
      needs_(std::move(needs)),
      waits_for_earlier_kernels_(code.ptx.find("griddepcontrol.wait") != std::string::npos) {}

// Failures are passed over: a context that is broken or gone has nothing left to wait for.
cuda_module::~cuda_module() {
  if (api_ == nullptr) return;
  cu::context own = nullptr;
  api_->get_current_context(&own);
  for (const cu::context context : set_up_in_) {
    api_->set_current_context(context);
    api_->synchronize_context();
    module_in_context(*api_, library_).tear_down(needs_);
  }
  api_->set_current_context(own);
  api_->unload_library(library_);
}

void cuda_module::load_now(const cuda_driver& api) {
  if (needs_.is_private()) {
    prepare_private(api, cuda_stream(api, nullptr));
  } else if (const auto device = current_device(api)) {
    prepare_shared(api, *device);
  }
}

heap_counts cuda_module::read_heap_counts(const cuda_driver& api, const cuda_stream& stream) {
  ready_for(api, stream);
  api.check(api.synchronize_stream(stream.handle()), "wait for the stream");
  return module_in_context(api, library_).read_heap_counts();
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
  const cu::context context = current_context(api);
  if (std::ranges::find(set_up_in_, context) != set_up_in_.end()) return;
  if (stream.is_capturing()) {
    refuse(
        "a plan with callbacks or counts cannot be set up during graph capture: compute with it once before");
  }
  load_onto(api, stream.device());
  set_up_in_.reserve(set_up_in_.size() + 1);  // So that a set-up which succeeds is never forgotten.
  module_in_context(api, library_).set_up(needs_);
  set_up_in_.push_back(context);
}

void cuda_module::load(const cuda_driver& api) {
  if (library_ == nullptr) {
    const std::string& ptx = code_.linked_ptx.empty() ? code_.ptx : code_.linked_ptx;
    const std::string& image = arch_.is_virtual ? ptx : code_.cubin;
    cu::library loaded = nullptr;
    api.check(api.load_library(&loaded, image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0),
              "load the compiled code");
    library_ = loaded;
    api_ = &api;
  }
  cu::kernel kernel = nullptr;
  api.check(api.get_kernel(&kernel, library_, entry_name), "find the kernel");
  kernel_ = kernel;
}

void cuda_module::load_onto(const cuda_driver& api, cu::device device) {
  const device_facts& facts = api.facts(device);
  if (!arch_.runs_on(facts.architecture)) {
    fail(error_code::incompatible, "the plan was built for the architecture ", arch_.name(),
         " and cannot run on this sm_", facts.architecture, " device");
  }
  if (kernel_ == nullptr) load(api);

  cu::function function = nullptr;
  api.check(api.get_function(&function, kernel_), "load the kernel onto the device");

  // Once, to the most that the device allows, so that no call has to change it for another.
  const int static_bytes = api.kernel_attribute(cu::kernel_static_shared_bytes, kernel_, device);
  api.check(api.set_kernel_attribute(cu::kernel_max_dynamic_shared_bytes,
                                     facts.max_shared_bytes - static_bytes, kernel_, device),
            "raise the kernel's limit of shared memory");
}

}  // namespace lanefold::runtime
