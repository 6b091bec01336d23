// The base of iterators that wrap another. Whatever the derived class leaves alone goes to the wrapped one.
#pragma once

#include <lanefold/iterators/facade.hpp>

namespace lanefold::detail {

template <class Derived, class Base, class Value = value_of<Base>, class Reference = reference_of<Base>>
class iterator_adaptor : public iterator_facade<Derived, Value, Reference> {
 public:
  iterator_adaptor() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE explicit iterator_adaptor(const Base& base) : base_(base) {}

 private:
  friend Derived;
  friend access;

  LANEFOLD_HOST_DEVICE void advance(int64 steps) { access::advance(base_, steps); }

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 distance(const Derived& to) const {
    return access::distance(base_, static_cast<const iterator_adaptor&>(to).base_);
  }

  static LANEFOLD_HOST_DEVICE constexpr packet_facts packets() { return access::packets<Base>(); }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    access::for_each_leaf(base_, visit);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE bad_index find_bad_index(int64 index) const {
    return access::find_bad_index(base_, index);
  }

  // An adaptor that gives copies cannot be written.
  static LANEFOLD_HOST_DEVICE constexpr route_facts routes() {
    return is_same<Reference, Value> ? route_facts{} : access::routes<Base>();
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE destination destination_of(int route, int64 index) const {
    return access::destination_of(base_, route, index);
  }

  Base base_{};
};

}  // namespace lanefold::detail
