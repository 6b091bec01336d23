#pragma once

#include <lanefold/iterators/facade.hpp>

namespace lanefold {
namespace detail {

struct discarded {
  template <class Value>
  LANEFOLD_HOST_DEVICE const discarded& operator=(
      const Value&) const {  // NOLINT(misc-unconventional-assign-operator)
    return *this;
  }
};

}  // namespace detail

// An output that drops whatever is written to it.
class discard_iterator : public detail::iterator_facade<discard_iterator, void, detail::discarded> {
 public:
  discard_iterator() = default;

  LANEFOLD_HOST_DEVICE detail::discarded operator[](detail::int64) const { return {}; }

 private:
  friend detail::access;

  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { position_ += steps; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const discard_iterator& to) const {
    return to.position_ - position_;
  }

  template <class>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return true;
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64, const detail::packet<Value, Length>&) const {}

  detail::int64 position_ = 0;
};

}  // namespace lanefold
