#include "launch/cuda_context.hpp"

namespace lanefold::runtime {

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

void provide_context(const cuda_driver& api) {
  cu::context context = nullptr;
  api.check(api.retain_primary_context(&context, 0), "start the device");
  api.check(api.set_current_context(context), "make the device current");
}

std::uint64_t id_of(const cuda_driver& api, cu::context context) {
  unsigned long long id = 0;
  api.check(api.context_id(context, &id), "identify the context");
  return id;
}

context_loan::~context_loan() {
  if (previous_) api_.set_current_context(*previous_);
}

void context_loan::borrow(cu::context wanted, cu::context current) {
  if (wanted == current) return;
  api_.check(api_.set_current_context(wanted), "switch to the stream's context");
  previous_ = current;
}

}  // namespace lanefold::runtime
