// Our equivalent of each of Thrust's iterators. Each rule replaces the outermost iterator only; what it
// wraps is lowered in turn when a kernel reaches it.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/memory.h>
#include <thrust/tuple.h>
#include <thrust/version.h>

#if THRUST_VERSION >= 300100
#include <cuda/iterator>
#endif

#include <lanefold/interop/thrust/namespace.hpp>
#include <lanefold/iterators/discard.hpp>
#include <lanefold/iterators/permutation.hpp>
#include <lanefold/iterators/record_view.hpp>
#include <lanefold/iterators/reverse.hpp>
#include <lanefold/iterators/transform.hpp>
#include <lanefold/iterators/zip.hpp>

namespace lanefold::detail {
struct permutation_reader;
}  // namespace lanefold::detail

THRUST_NAMESPACE_BEGIN

// Thrust's permutation shows its values to no one but other permutations.
template <>
class permutation_iterator<::lanefold::detail::permutation_reader, void> {
 public:
  template <class Values, class Indices>
  static LANEFOLD_HOST_DEVICE const Values& values_of(const permutation_iterator<Values, Indices>& iterator) {
    return iterator.m_element_iterator;
  }
};

THRUST_NAMESPACE_END

namespace lanefold::detail {

// ---- Memory

template <class T>
struct lowering<thrust::device_ptr<T>> {
  static LANEFOLD_HOST_DEVICE T* lower(const thrust::device_ptr<T>& pointer) { return pointer.get(); }
};

// The pointers of one system, such as thrust::cuda::pointer and thrust::universal_ptr.
template <class T, class... Traits>
struct lowering<thrust::pointer<T, Traits...>> {
  static LANEFOLD_HOST_DEVICE T* lower(const thrust::pointer<T, Traits...>& pointer) { return pointer.get(); }
};

// The iterator of every Thrust vector.
template <class Pointer>
struct lowering<thrust::detail::normal_iterator<Pointer>> {
  static LANEFOLD_HOST_DEVICE Pointer lower(const thrust::detail::normal_iterator<Pointer>& iterator) {
    return iterator.base();
  }
};

// ---- Generators

// Says that an iterator touches no memory, so that it does not shorten the packets of those beside it.
// The items stay Thrust's own: it counts in types, and rounds in ways, that our counting iterator does not.
template <class Generator>
class thrust_generator
    : public iterator_facade<thrust_generator<Generator>, value_of<Generator>, value_of<Generator>> {
 public:
  LANEFOLD_HOST_DEVICE explicit thrust_generator(const Generator& generator) : generator_(generator) {}

  LANEFOLD_HOST_DEVICE value_of<Generator> operator[](int64 index) const {
    return access::read(generator_, index);
  }

 private:
  Generator generator_;
};

template <class Generator>
inline constexpr bool has_indices<thrust_generator<Generator>> = false;

template <class Generator>
struct generator_lowering {
  static LANEFOLD_HOST_DEVICE auto lower(const Generator& generator) {
    return thrust_generator<Generator>(generator);
  }
};

template <class... Traits>
struct lowering<thrust::counting_iterator<Traits...>>
    : generator_lowering<thrust::counting_iterator<Traits...>> {};

// Later releases of Thrust deprecate it, which should trouble only the programs that use it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
template <class... Traits>
struct lowering<thrust::constant_iterator<Traits...>>
    : generator_lowering<thrust::constant_iterator<Traits...>> {};
#pragma GCC diagnostic pop

#if THRUST_VERSION >= 300100
// Its successor.
template <class... Traits>
struct lowering<::cuda::constant_iterator<Traits...>>
    : generator_lowering<::cuda::constant_iterator<Traits...>> {};
#endif

template <class System>
struct lowering<thrust::discard_iterator<System>> {
  static LANEFOLD_HOST_DEVICE discard_iterator lower(const thrust::discard_iterator<System>&) { return {}; }
};

// ---- Adaptors

template <class Base>
struct lowering<thrust::reverse_iterator<Base>> {
  static LANEFOLD_HOST_DEVICE auto lower(const thrust::reverse_iterator<Base>& iterator) {
    return reverse_iterator<Base>(iterator.base());
  }
};

template <class Values, class Indices>
  requires is_integer<value_of<Indices>>
struct lowering<thrust::permutation_iterator<Values, Indices>> {
  LANEFOLD_CALLS_USER_CODE
  static LANEFOLD_HOST_DEVICE auto lower(const thrust::permutation_iterator<Values, Indices>& iterator) {
    using reader = thrust::permutation_iterator<permutation_reader, void>;
    return permutation_iterator<Values, Indices>(reader::values_of(iterator), iterator.base());
  }
};

// Calls a function as Thrust's transform iterator does: on a const item, for a result of the stated type.
template <class Function, class Item, class Result>
struct thrust_function {
  Function function;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE Result operator()(const Item& item) const {
    Function callee = function;
    return callee(item);
  }

  friend LANEFOLD_DEVICE void require_device_code(const thrust_function& wrapper, const Item& item) {
    call_in_kernel(wrapper.function, item);
  }
};

// One whose function returns a reference is left alone: it can be written through, and ours cannot.
template <class Function, class Base, class... Traits>
  requires is_same<typename thrust::transform_iterator<Function, Base, Traits...>::reference,
                   value_of<thrust::transform_iterator<Function, Base, Traits...>>>
struct lowering<thrust::transform_iterator<Function, Base, Traits...>> {
  using original = thrust::transform_iterator<Function, Base, Traits...>;
  using function = thrust_function<Function, value_of<Base>, value_of<original>>;

  LANEFOLD_CALLS_USER_CODE
  static LANEFOLD_HOST_DEVICE auto lower(const original& iterator) {
    return transform_iterator<Base, function>(iterator.base(), function{iterator.functor()});
  }
};

template <class... Parts>
  requires(sizeof...(Parts) >= 1 && sizeof...(Parts) <= max_record_fields)
struct lowering<thrust::zip_iterator<thrust::tuple<Parts...>>> {
  using original = thrust::zip_iterator<thrust::tuple<Parts...>>;
  using view = record_view<value_of<original>, zip_iterator<Parts...>>;

  static LANEFOLD_HOST_DEVICE view lower(const original& iterator) {
    return zip(iterator.get_iterator_tuple(), make_index_list<sizeof...(Parts)>{});
  }

 private:
  template <int... Indices>
  static LANEFOLD_HOST_DEVICE view zip(const thrust::tuple<Parts...>& parts, index_list<Indices...>) {
    return view(zip_iterator<Parts...>(thrust::get<Indices>(parts)...));
  }
};

}  // namespace lanefold::detail
