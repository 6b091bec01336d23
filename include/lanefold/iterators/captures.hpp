// Finds the pointers that a function object holds, for the host's checks for overlap.
#pragma once

#include <lanefold/iterators/leaf.hpp>

#if !defined(LANEFOLD_JIT)
#include <type_traits>
#endif

namespace lanefold::detail {

#if defined(LANEFOLD_JIT) || defined(__CUDA_ARCH__)

template <class Function, class Visitor>
LANEFOLD_HOST_DEVICE void visit_captures(const Function&, const Visitor&) {}

#else

// Padding and the spare room of classes such as std::string may hold a stale pointer.
template <class Function>
inline constexpr bool has_readable_words =
#if !__has_builtin(__builtin_clear_padding)
    std::has_unique_object_representations_v<Function>;
#elif defined(__NVCC__)
    std::is_trivially_copy_constructible_v<Function> ||
    __nv_is_extended_host_device_lambda_closure_type(Function);
#else
    std::is_trivially_copy_constructible_v<Function>;
#endif

// A smaller word is far more likely to be a length than an address.
inline constexpr uint64 least_captured_address = uint64{1} << 32;

// C++ cannot list an object's members, so each word that could be an address is shown as a leaf of one byte.
template <class Function, class Visitor>
void visit_words(Function function, const Visitor& visit) {
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&function);
#endif
  const void* words[sizeof function / sizeof(void*)];
  __builtin_memcpy(static_cast<void*>(words), static_cast<const void*>(&function), sizeof words);
  uint64 previous = 0;
  for (const void* word : words) {
    leaf pointee{word, 1, 1};
    const uint64 address = pointee.first_address();
    pointee.is_captured = true;
    pointee.may_end_a_range = least_captured_address <= previous && previous < address;
    if (address >= least_captured_address) visit(pointee);
    previous = address;
  }
}

LANEFOLD_CALLS_USER_CODE
template <class Function, class Visitor>
LANEFOLD_HOST_DEVICE void visit_captures([[maybe_unused]] const Function& function,
                                         [[maybe_unused]] const Visitor& visit) {
  if constexpr (takes_states<Visitor> && std::is_class_v<Function> && alignof(Function) >= alignof(void*)) {
    if constexpr (has_readable_words<Function>) visit_words(function, visit);
  }
}

#endif

}  // namespace lanefold::detail
