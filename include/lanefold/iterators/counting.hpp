#pragma once

#include <lanefold/iterators/facade.hpp>
#include <lanefold/iterators/fingerprint.hpp>
#include <lanefold/operators.hpp>

namespace lanefold {

// Reads start, start + 1, ... Integers wrap; a float is rounded once, however far it is from the start.
template <class T>
class counting_iterator : public detail::iterator_facade<counting_iterator<T>, T, T> {
  static_assert(detail::is_number<T> && !detail::complex_number<T>,
                "lanefold: a counting iterator counts in an integer or floating-point type");

 public:
  counting_iterator() = default;
  LANEFOLD_HOST_DEVICE explicit counting_iterator(T start) : start_(start) {}

  LANEFOLD_HOST_DEVICE T operator[](detail::int64 index) const {
    using step = detail::conditional<detail::is_integer<T>, T, double>;
    return detail::convert<T>(plus{}(start_, static_cast<step>(position_ + index)));
  }

 private:
  friend detail::access;

  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { position_ += steps; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const counting_iterator& to) const {
    using wide = detail::conditional<detail::is_integer<T>, detail::int64, double>;
    const wide between_starts = minus{}(detail::convert<wide>(to.start_), detail::convert<wide>(start_));
    return static_cast<detail::int64>(between_starts) + to.position_ - position_;
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    if constexpr (detail::takes_states<Visitor>) detail::visit_state((*this)[0], visit);
  }

  T start_{};
  detail::int64 position_ = 0;
};

}  // namespace lanefold
