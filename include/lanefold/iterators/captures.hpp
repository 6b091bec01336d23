// Finds the pointers that a function object holds, for the host's checks for overlap.
#pragma once

#include <lanefold/iterators/leaf.hpp>

#if !defined(LANEFOLD_JIT)
#include <type_traits>
#endif

namespace lanefold::detail {

#if !defined(LANEFOLD_JIT)

template <class Object>
inline constexpr bool may_hold_addresses = std::is_class_v<Object> && alignof(Object) >= alignof(void*);

// A smaller word is far more likely to be a length than an address.
inline constexpr uint64 least_captured_address = uint64{1} << 32;

// A span's length follows its pointer.
inline uint32 as_span_length(uint64 next_word) {
  return next_word < least_captured_address ? static_cast<uint32>(next_word) : 0;
}

#endif

#if defined(LANEFOLD_JIT) || defined(__CUDA_ARCH__)

template <class Function, class Visitor>
LANEFOLD_HOST_DEVICE void visit_captures(const Function&, const Visitor&) {}

#else

template <class Function>
inline constexpr bool is_copied_as_bytes =
#if defined(__NVCC__)
    __nv_is_extended_host_device_lambda_closure_type(Function) ||
#endif
    std::is_trivially_copy_constructible_v<Function>;

template <class Function>
struct words_of {
  const void* words[sizeof(Function) / sizeof(void*)];
  evidence is_pointer;
};

// Padding, and the spare room of classes such as std::function, may hold a stale pointer.
template <class Function>
#if defined(__clang__)
[[clang::no_sanitize("memory")]]
#endif
words_of<Function> read_words(const Function& function) {
  words_of<Function> read{};
  const auto copy = [&](const void* from) {
    __builtin_memcpy(static_cast<void*>(read.words), from, sizeof read.words);
  };
  if constexpr (is_copied_as_bytes<Function>) {
    Function cleared = function;
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&cleared);
    read.is_pointer = evidence::certain;
#else
    read.is_pointer =
        std::has_unique_object_representations_v<Function> ? evidence::certain : evidence::likely;
#endif
    copy(&cleared);
  } else {
    read.is_pointer = evidence::doubtful;
    copy(&function);
  }
  return read;
}

// C++ cannot list an object's members, so each word that could be an address is shown as a leaf of one byte.
template <class Function, class Visitor>
void visit_words(const Function& function, const Visitor& visit) {
  const words_of<Function> read = read_words(function);
  constexpr int count = sizeof read.words / sizeof(void*);
  for (int index = 0; index < count; ++index) {
    leaf pointee{read.words[index], 1, 1};
    if (pointee.first_address() < least_captured_address) continue;
    pointee.is_captured = read.is_pointer;
    if (index + 1 < count)
      pointee.span_items = as_span_length(reinterpret_cast<uint64>(read.words[index + 1]));
    visit(pointee);
  }
}

LANEFOLD_CALLS_USER_CODE
template <class Function, class Visitor>
LANEFOLD_HOST_DEVICE void visit_captures([[maybe_unused]] const Function& function,
                                         [[maybe_unused]] const Visitor& visit) {
  if constexpr (takes_states<Visitor> && may_hold_addresses<Function>) visit_words(function, visit);
}

#endif

}  // namespace lanefold::detail
