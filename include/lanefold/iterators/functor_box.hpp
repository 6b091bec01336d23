// Holds an iterator's function object. Iterators must be assignable, and lambdas that capture are not.
#pragma once

#include <lanefold/core/config.hpp>

#if !defined(LANEFOLD_JIT)
#include <new>
#include <type_traits>
#endif

namespace lanefold::detail {

template <class Function>
struct functor_box {
  Function function;
};

#if !defined(LANEFOLD_JIT)
template <class Function>
inline constexpr bool is_plain_data =
    std::is_trivially_copy_constructible_v<Function> && std::is_trivially_destructible_v<Function>;

// In a union it may be left out, as std::ranges wants of an iterator.
template <class Function>
  requires(!std::is_copy_assignable_v<Function> && is_plain_data<Function>)
struct functor_box<Function> {
  union {
    Function function;
  };

  LANEFOLD_HOST_DEVICE functor_box() {}  // NOLINT(modernize-use-equals-default): that would need a Function
  LANEFOLD_HOST_DEVICE functor_box(const Function& boxed) : function(boxed) {}
  functor_box(const functor_box&) = default;
  ~functor_box() = default;

  LANEFOLD_HOST_DEVICE functor_box& operator=(const functor_box& other) {
    if (this != &other) ::new (static_cast<void*>(&function)) Function(other.function);
    return *this;
  }
};

template <class Function>
  requires(!std::is_copy_assignable_v<Function> && !is_plain_data<Function>)
struct functor_box<Function> {
  Function function;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE functor_box(const Function& boxed) : function(boxed) {}
  functor_box(const functor_box&) = default;
  ~functor_box() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE functor_box& operator=(const functor_box& other) {
    if (this != &other) {
      function.~Function();
      ::new (static_cast<void*>(&function)) Function(other.function);
    }
    return *this;
  }
};
#endif

}  // namespace lanefold::detail
