// An NVTX injection library, as a profiler has: it writes down the ranges that are pushed and popped.
#include <string>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

namespace {

std::string record;  // "name:" for each domain, and "[name]" for each range.

int push_text(const char* name) {
  record.append("[").append(name);
  return 0;
}

int push(const nvtxEventAttributes_t* event) {
  const bool is_registered = event->messageType == NVTX_MESSAGE_TYPE_REGISTERED;
  return push_text(is_registered ? reinterpret_cast<const char*>(event->message.registered)
                                 : event->message.ascii);
}

int pop() {
  record.append("]");
  return 0;
}

int push_in_domain(nvtxDomainHandle_t /*domain*/, const nvtxEventAttributes_t* event) { return push(event); }

int pop_in_domain(nvtxDomainHandle_t /*domain*/) { return pop(); }

// The handle of a name is the name itself, which this library takes to be a literal.
const char* create_domain(const char* name) {
  record.append(name).append(":");
  return name;
}

const char* register_string(nvtxDomainHandle_t /*domain*/, const char* text) { return text; }

template <class Function>
void subscribe(NvtxFunctionTable table, int call, Function* function) {
  *table[call] = reinterpret_cast<NvtxFunctionPointer>(function);
}

}  // namespace

extern "C" const char* recorded_ranges() { return record.c_str(); }

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) != 0) {
    subscribe(table, NVTX_CBID_CORE_RangePushA, push_text);
    subscribe(table, NVTX_CBID_CORE_RangePushEx, push);
    subscribe(table, NVTX_CBID_CORE_RangePop, pop);
  }
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size) != 0) {
    subscribe(table, NVTX_CBID_CORE2_DomainCreateA, create_domain);
    subscribe(table, NVTX_CBID_CORE2_DomainRegisterStringA, register_string);
    subscribe(table, NVTX_CBID_CORE2_DomainRangePushEx, push_in_domain);
    subscribe(table, NVTX_CBID_CORE2_DomainRangePop, pop_in_domain);
  }
  return 1;
}
