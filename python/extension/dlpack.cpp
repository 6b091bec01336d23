// Reads a DLPack capsule. The capsule stays unconsumed, so it keeps the memory alive and later releases it.
#include "bindings.hpp"

namespace lanefold::python {
namespace {

// The layouts of DLPack 1.x's DLTensor and DLManagedTensorVersioned.
struct tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t rank;
  std::uint8_t type_code;
  std::uint8_t type_bits;
  std::uint16_t type_lanes;
  const std::int64_t* shape;
  const std::int64_t* strides;
  std::uint64_t byte_offset;
};

struct versioned_tensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(versioned_tensor*);
  std::uint64_t flags;
  tensor held;
};

nb::tuple describe(const tensor& held, std::uint64_t flags) {
  using sizes = std::vector<std::int64_t>;
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(held.data) + held.byte_offset;
  std::optional<sizes> strides;
  if (held.strides != nullptr) strides.emplace(held.strides, held.strides + held.rank);
  return nb::make_tuple(address, std::tuple(held.type_code, held.type_bits, held.type_lanes),
                        sizes(held.shape, held.shape + held.rank), strides, flags);
}

nb::tuple read_dlpack(nb::handle capsule) {
  const auto content = [&](const char* name) {
    return PyCapsule_IsValid(capsule.ptr(), name) != 0 ? PyCapsule_GetPointer(capsule.ptr(), name) : nullptr;
  };
  if (const auto* plain = static_cast<const tensor*>(content("dltensor"))) return describe(*plain, 0);
  const auto* versioned = static_cast<const versioned_tensor*>(content("dltensor_versioned"));
  if (versioned == nullptr || versioned->major != 1) {
    throw nb::type_error("__dlpack__ did not return an unused capsule of DLPack 1 or earlier");
  }
  return describe(versioned->held, versioned->flags);
}

}  // namespace

void bind_dlpack(nb::module_& module) { module.def("read_dlpack", read_dlpack); }

}  // namespace lanefold::python
