// Calling a user's function object, whether or not its call operator is const.
#pragma once

#include <lanefold/core/traits.hpp>

namespace lanefold::detail {

template <class Function>
inline constexpr bool is_device_lambda =
#if defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__CUDACC_RTC__)
    __nv_is_extended_device_lambda_closure_type(Function);
#else
    false;
#endif

// nvcc hides the signature of a `__device__` lambda from host code unless it has a trailing return type.
template <class Function>
inline constexpr bool has_hidden_signature =
#if defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__CUDACC_RTC__)
    is_device_lambda<Function> && !__nv_is_extended_device_lambda_with_preserved_return_type(Function);
#else
    false;
#endif

// nvcc's host pass sees void as the deduced result of a `__device__` function.
inline constexpr bool hides_deduced_results =
#if defined(__NVCC__) && !defined(__CUDA_ARCH__)
    true;
#else
    false;
#endif

template <class Function, class... Arguments>
concept callable = requires(Function& function, Arguments&... arguments) { function(arguments...); };

template <class Function, class... Arguments>
using result_of = plain<decltype(declval<Function&>()(declval<Arguments&>()...))>;

// Arguments are copies, so that a function may take them by any kind of reference.
LANEFOLD_CALLS_USER_CODE
template <class Function, class... Arguments>
LANEFOLD_HOST_DEVICE auto call(const Function& function, Arguments... arguments) {
  if constexpr (callable<const Function, Arguments...>) {
    return function(arguments...);
  } else {
    Function copy = function;
    return copy(arguments...);
  }
}

// As `call`, but nvcc refuses a host-only function here instead of compiling it to nothing. A wrapper of
// ours that would hide one offers `require_device_code`, which names it in device code.
template <class Function, class... Arguments>
LANEFOLD_DEVICE auto call_in_kernel(const Function& function, Arguments... arguments) {
#if defined(__NVCC__)
  static_assert(!is_pointer<Function>,
                "lanefold: a GPU cannot call a function through its host address; wrap it in a lambda");
  if constexpr (requires { require_device_code(function, arguments...); }) {
    if (false) require_device_code(function, arguments...);  // NOLINT(readability-simplify-boolean-expr)
  }
#endif
  if constexpr (callable<const Function, Arguments...>) {
    return function(arguments...);
  } else {
    Function copy = function;
    return copy(arguments...);
  }
}

// Likewise, nvcc refuses a device-only function here instead of compiling a call that ends the process.
template <class Function, class... Arguments>
auto call_on_host(const Function& function, Arguments... arguments) {
  static_assert(!is_device_lambda<Function>, "lanefold: the host back end cannot call a __device__ lambda");
  if constexpr (callable<const Function, Arguments...>) {
    return function(arguments...);
  } else {
    Function copy = function;
    return copy(arguments...);
  }
}

}  // namespace lanefold::detail
