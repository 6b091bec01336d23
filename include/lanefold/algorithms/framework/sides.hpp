// Code that kernels and host loops share reaches iterators and functions through `in_kernel` or `on_host`.
// nvcc then still refuses a function that does not exist on that side.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

// Thrust wraps its references. As in its own for_each, a function gets plain ones.
LANEFOLD_CALLS_USER_CODE
template <class Reference>
LANEFOLD_HOST_DEVICE decltype(auto) unwrapped(Reference& item) {
  if constexpr (requires { raw_reference_cast(item); }) {
    return raw_reference_cast(item);
  } else {
    return item;
  }
}

struct in_kernel {
  template <class Iterator>
  static LANEFOLD_DEVICE value_of<Iterator> read(const Iterator& iterator, int64 index) {
    return access::load_item(iterator, index);
  }

  template <class Iterator, class Value>
  static LANEFOLD_DEVICE void write(const Iterator& iterator, int64 index, const Value& value) {
    access::store_item(iterator, index, value);
  }

  template <class Function, class... Arguments>
  static LANEFOLD_DEVICE auto call(const Function& function, const Arguments&... arguments) {
    return detail::call_in_kernel(function, arguments...);
  }

  template <class Function, class... Arguments>
  static LANEFOLD_DEVICE bool test(const Function& predicate, const Arguments&... arguments) {
    return detail::convert<bool>(detail::call_in_kernel(predicate, arguments...));
  }

  // The function gets the item itself, and may change it.
  template <class Function, class Iterator>
  static LANEFOLD_DEVICE void visit(Function function, Iterator iterator, int64 index) {
#if defined(__NVCC__)
    static_assert(!is_pointer<Function>,
                  "lanefold: a GPU cannot call a function through its host address; wrap it in a lambda");
#endif
    auto&& reference = iterator[index];
    auto&& item = detail::unwrapped(reference);
    function(item);
  }
};

struct on_host {
  template <class Iterator>
  static value_of<Iterator> read(const Iterator& iterator, int64 index) {
    return access::read(iterator, index);
  }

  template <class Iterator, class Value>
  static void write(const Iterator& iterator, int64 index, const Value& value) {
    access::write(iterator, index, value);
  }

  template <class Function, class... Arguments>
  static auto call(const Function& function, const Arguments&... arguments) {
    return detail::call_on_host(function, arguments...);
  }

  template <class Function, class... Arguments>
  static bool test(const Function& predicate, const Arguments&... arguments) {
    return detail::convert<bool>(detail::call_on_host(predicate, arguments...));
  }

  template <class Function, class Iterator>
  static void visit(Function function, Iterator iterator, int64 index) {
    static_assert(!is_device_lambda<Function>, "lanefold: the host back end cannot call a __device__ lambda");
    auto&& reference = iterator[index];
    auto&& item = detail::unwrapped(reference);
    function(item);
  }
};

}  // namespace lanefold::detail
