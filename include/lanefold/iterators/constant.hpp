#pragma once

#include <lanefold/iterators/facade.hpp>
#include <lanefold/iterators/fingerprint.hpp>

namespace lanefold {

// Reads the same value everywhere.
template <class T>
class constant_iterator : public detail::iterator_facade<constant_iterator<T>, T, T> {
 public:
  constant_iterator() = default;
  LANEFOLD_HOST_DEVICE explicit constant_iterator(const T& value) : value_(value) {}

  LANEFOLD_HOST_DEVICE T operator[](detail::int64) const { return value_; }

 private:
  friend detail::access;

  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { position_ += steps; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const constant_iterator& to) const {
    return to.position_ - position_;
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::visit_state(value_, visit);
  }

  T value_;
  detail::int64 position_ = 0;
};

}  // namespace lanefold
