// Tells Thrust where our iterators can be read, so that its algorithms need no execution policy.
//
// As among Thrust's own, a generator suits any system and an adaptor belongs to that of its base. A raw
// pointer counts as host memory, unless it shares a zip or a permutation with device memory.
#pragma once

#include <thrust/iterator/iterator_facade.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/version.h>
#include <cuda/std/iterator>

#include <lanefold/interop/thrust/namespace.hpp>
#include <lanefold/iterators.hpp>

namespace lanefold::detail {

// The system that says most: any other before the host, and the host before "any system".
template <class First, class... Rest>
constexpr auto most_specific_system() {
  if constexpr (sizeof...(Rest) == 0) {
    return type_tag<First>{};
  } else {
    using other = typename decltype(most_specific_system<Rest...>())::type;
    constexpr bool is_vague = is_one_of<First, thrust::any_system_tag, thrust::host_system_tag>;
    return type_tag<conditional<is_vague && !is_same<other, thrust::any_system_tag>, other, First>>{};
  }
}

template <class... Iterators>
using shared_system = decltype(most_specific_system<typename thrust::iterator_system<Iterators>::type...>());

template <class Iterator>
struct thrust_system : type_tag<thrust::any_system_tag> {};

template <class Derived, class Base, class Value, class Reference>
shared_system<Base> system_of_base(const iterator_adaptor<Derived, Base, Value, Reference>&);

template <class Iterator>
  requires requires(const Iterator& adaptor) { detail::system_of_base(adaptor); }
struct thrust_system<Iterator> : decltype(detail::system_of_base(declval<Iterator>())){};

template <class... Parts>
struct thrust_system<zip_iterator<Parts...>> : shared_system<Parts...> {};

template <class Values, class Indices>
struct thrust_system<permutation_iterator<Values, Indices>> : shared_system<Values, Indices> {};

// Only a GPU takes its hint, so its pointer is taken for device memory.
template <class T, load_hint Hint>
struct thrust_system<cache_modified_iterator<T, Hint>> : type_tag<thrust::device_system_tag> {};

// A random-access category that carries the system. The item and reference types have no part in it.
template <class Iterator>
using thrust_category =
    typename thrust::iterator_facade<Iterator, int, typename thrust_system<Iterator>::type,
                                     thrust::random_access_traversal_tag, int>::iterator_category;

}  // namespace lanefold::detail

// Thrust's transform iterator takes its system from its base's category instead.
template <lanefold::detail::own_iterator Iterator>
struct cuda::std::iterator_traits<Iterator> {
  using value_type = typename Iterator::value_type;
  using reference = typename Iterator::reference;
  using pointer = typename Iterator::pointer;
  using difference_type = typename Iterator::difference_type;
  using iterator_category = lanefold::detail::thrust_category<Iterator>;
};

THRUST_NAMESPACE_BEGIN

template <lanefold::detail::own_iterator Iterator>
struct iterator_system<Iterator> : lanefold::detail::thrust_system<Iterator> {};

#if THRUST_MAJOR_VERSION < 3
// Thrust 2 reads the category from traits of its own.
template <lanefold::detail::own_iterator Iterator>
struct iterator_traits<Iterator> : ::cuda::std::iterator_traits<Iterator> {};
#endif

THRUST_NAMESPACE_END
