#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold {

// Reads memory with a hint for the GPU's caches.
template <class T, load_hint Hint>
class cache_modified_iterator
    : public detail::iterator_adaptor<cache_modified_iterator<T, Hint>, const T*, T, T> {
 public:
  cache_modified_iterator() = default;
  LANEFOLD_HOST_DEVICE explicit cache_modified_iterator(const T* items)
      : cache_modified_iterator::iterator_adaptor(items) {}

  LANEFOLD_HOST_DEVICE T operator[](detail::int64 index) const {
#if defined(__CUDA_ARCH__)
    return detail::access::load_item(*this, index);
#else
    return detail::access::read(this->base_, index);
#endif
  }

 private:
  friend detail::access;

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    if constexpr (Hint == load_hint::read_only) {
      detail::access::for_each_leaf(this->base_,
                                    detail::seen_as(detail::leaf_change::promised_constant{}, visit));
    } else {
      detail::access::for_each_leaf(this->base_, visit);
    }
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows) const {
    return detail::load_packets<Hint>(this->base_, rows);
  }
};

// Deduces the item type: cache_modified<load_hint::streaming>(items).
template <load_hint Hint, class T>
LANEFOLD_HOST_DEVICE cache_modified_iterator<T, Hint> cache_modified(const T* items) {
  return cache_modified_iterator<T, Hint>(items);
}

}  // namespace lanefold
