// Reads a DLPack capsule. The capsule stays unconsumed, so it keeps the memory alive and later releases it.
#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace lanefold::python {
namespace {

using tensor = nb::dlpack::dltensor;

// DLManagedTensorVersioned, which nanobind keeps to itself.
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
  if (held.strides != nullptr) strides.emplace(held.strides, held.strides + held.ndim);
  return nb::make_tuple(address, std::tuple(held.dtype.code, held.dtype.bits, held.dtype.lanes),
                        sizes(held.shape, held.shape + held.ndim), strides, flags);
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
