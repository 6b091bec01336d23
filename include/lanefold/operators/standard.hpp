// Recognises the function objects of the standard library and of libcu++ as built-ins.
#pragma once

#include <lanefold/core/call.hpp>
#include <lanefold/core/standard_library.hpp>
#include <lanefold/operators/device_check.hpp>
#include <lanefold/operators/properties.hpp>

// libcu++'s public headers would double the time to compile a scan, so take its small ones if they exist.
#if __has_include(<cuda/std/__functional/operations.h>) && __has_include(<cuda/__functional/maximum.h>)
#include <cuda/std/__functional/operations.h>
#endif

#if defined(_LIBCUDACXX_BEGIN_NAMESPACE_CUDA) && __has_include(<cuda/__functional/maximum.h>)
// Their headers bring in every narrow floating-point type of the toolkit.
_LIBCUDACXX_BEGIN_NAMESPACE_CUDA
template <class>
struct maximum;
template <class>
struct minimum;
_LIBCUDACXX_END_NAMESPACE_CUDA
#define LANEFOLD_HAS_LIBCUDACXX
#elif __has_include(<cuda/functional>)
#include <cuda/functional>
#include <cuda/std/functional>
#define LANEFOLD_HAS_LIBCUDACXX
#endif

namespace lanefold::detail {

// A function object such as std::plus<float>: it converts its operands, and declares its result.
template <class Op, class Operand, class Result>
struct typed_built_in {
  using result_type = Result;

  template <class... Operands>
    requires(is_convertible<Operand, Operands> && ...) &&
            callable<Op, conditional<true, Operand, Operands>...>
  LANEFOLD_HOST_DEVICE Result operator()(const Operands&... operands) const {
    return detail::convert<Result>(Op{}(detail::convert<Operand>(operands)...));
  }
};

template <class T>
inline constexpr bool is_sum<typed_built_in<plus, T, T>, T> = true;

template <class Op, operator_kind Kind, class Operand>
auto with_operand_type(const built_in<Op, Kind>&, type_tag<Operand>) {
  if constexpr (is_same<Operand, void>) {
    return Op{};
  } else {
    return typed_built_in<Op, Operand, conditional<Kind == operator_kind::testing, bool, Operand>>{};
  }
}

template <template <class> class Foreign, class Op>
struct counterpart {
  // For other types, a program may have specialised it.
  template <class Operand>
    requires is_same<Operand, void> || is_number<Operand>
  static auto translate(type_tag<Foreign<Operand>>) {
    return with_operand_type(Op{}, type_tag<Operand>{});
  }

  // For any type of operand.
  template <class Operand>
  static type_tag<Op> name(const Foreign<Operand>*);
};

template <class... Counterparts>
struct dictionary : Counterparts... {
  using Counterparts::name...;
  using Counterparts::translate...;
  static identity translate(type_tag<std::identity>) { return {}; }
  static less translate(type_tag<std::ranges::less>) { return {}; }
  static greater translate(type_tag<std::ranges::greater>) { return {}; }
};

using standard_operators = dictionary<
#if defined(LANEFOLD_HAS_LIBCUDACXX)
    counterpart<::cuda::std::plus, plus>, counterpart<::cuda::std::minus, minus>,
    counterpart<::cuda::std::multiplies, multiplies>, counterpart<::cuda::std::divides, divides>,
    counterpart<::cuda::std::modulus, modulus>, counterpart<::cuda::std::negate, negate>,
    counterpart<::cuda::std::bit_and, bit_and>, counterpart<::cuda::std::bit_or, bit_or>,
    counterpart<::cuda::std::bit_xor, bit_xor>, counterpart<::cuda::std::bit_not, bit_not>,
    counterpart<::cuda::std::equal_to, equal_to>, counterpart<::cuda::std::not_equal_to, not_equal_to>,
    counterpart<::cuda::std::less, less>, counterpart<::cuda::std::less_equal, less_equal>,
    counterpart<::cuda::std::greater, greater>, counterpart<::cuda::std::greater_equal, greater_equal>,
    counterpart<::cuda::std::logical_and, logical_and>, counterpart<::cuda::std::logical_or, logical_or>,
    counterpart<::cuda::std::logical_not, logical_not>,
#if CCCL_VERSION >= 2008000
    counterpart<::cuda::minimum, minimum>, counterpart<::cuda::maximum, maximum>,
#endif
#endif
    counterpart<std::plus, plus>, counterpart<std::minus, minus>, counterpart<std::multiplies, multiplies>,
    counterpart<std::divides, divides>, counterpart<std::modulus, modulus>, counterpart<std::negate, negate>,
    counterpart<std::bit_and, bit_and>, counterpart<std::bit_or, bit_or>, counterpart<std::bit_xor, bit_xor>,
    counterpart<std::bit_not, bit_not>, counterpart<std::equal_to, equal_to>,
    counterpart<std::not_equal_to, not_equal_to>, counterpart<std::less, less>,
    counterpart<std::less_equal, less_equal>, counterpart<std::greater, greater>,
    counterpart<std::greater_equal, greater_equal>, counterpart<std::logical_and, logical_and>,
    counterpart<std::logical_or, logical_or>, counterpart<std::logical_not, logical_not>>;

template <class Op>
struct dictionary_for : type_tag<standard_operators> {};

// The built-in that `op` stands for, else `op` itself.
template <class Op>
auto native_operator(const Op& op) {
  if constexpr (requires { dictionary_for<Op>::type::translate(type_tag<Op>{}); }) {
    return dictionary_for<Op>::type::translate(type_tag<Op>{});
  } else {
    return op;
  }
}

template <class Op>
auto native_operator(const commutative<Op>& marked) {
  return commutative(native_operator(marked.op));
}

}  // namespace lanefold::detail

#undef LANEFOLD_HAS_LIBCUDACXX
