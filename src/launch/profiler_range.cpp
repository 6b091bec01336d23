#include "launch/profiler_range.hpp"

#if LANEFOLD_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace lanefold::runtime {

#if LANEFOLD_HAS_NVTX

namespace {

nvtxDomainHandle_t profiler_domain() {
  static auto* const domain = nvtxDomainCreateA("lanefold");
  return domain;
}

}  // namespace

profiler_range::profiler_range(const char* name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(profiler_domain(), &event);
}

profiler_range::~profiler_range() { nvtxDomainRangePop(profiler_domain()); }

#else

profiler_range::profiler_range(const char* /*name*/) {}
profiler_range::~profiler_range() = default;

#endif

}  // namespace lanefold::runtime
