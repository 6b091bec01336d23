// The first-order linear recurrence, as a scan of affine maps. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/iterators/zip.hpp>
#include <lanefold/operators/compose_affine.hpp>
#include <lanefold/scan.hpp>
#include <lanefold/segmented.hpp>

namespace lanefold {
namespace detail {

// The state h is the map (1, h), and is the second field of every result.
template <class A>
struct recurrence_states {
  using factor = value_of<input_type<A>>;

  template <class States>
  static auto read(const States& states) {
    return zip_iterator(constant_iterator(detail::convert<factor>(1)), native_input(states));
  }

  template <class States>
  static auto written(const States& states) {
    return zip_iterator(discard_iterator{}, native_iterator(states));
  }

  static no_init_t init(no_init_t none) { return none; }

  template <class Value>
  static auto init(const Value& state) {
    return future(read(constant_iterator(state)));
  }

  template <class States>
  static auto init(const future<States>& state) {
    return future(read(state.source));
  }

  template <class States>
  static auto init(const per_segment<States>& states) {
    return per_segment(read(states.source));
  }

  template <class Option>
  static auto option(const Option& given) {
    if constexpr (is_total_option<Option>) {
      return total(written(given.destination));
    } else {
      return given;
    }
  }
};

}  // namespace detail

// h[t] = a[t] * h[t - 1] + b[t], where h[-1] is init. With none, h[0] is b[0]. A total gets the last state.
template <class Backend, class A, class B, class Out, class Count, class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, A, B, Out>
void linear_recurrence(Backend backend, A a, B b, Out h, Count count, Init init = Init(),
                       Options... options) {
  using states = detail::recurrence_states<A>;
  lanefold::inclusive_scan(backend, zip_iterator(detail::native_input(a), detail::native_input(b)),
                           states::written(h), count, compose_affine{}, states::init(init),
                           states::option(options)...);
}

// The same, starting again in each segment.
template <class Backend, class A, class B, class Segments, class Out, class Count, class Init = no_init_t,
          class... Options>
  requires detail::direct_call<Backend, A, B, Out>
void segmented_linear_recurrence(Backend backend, A a, B b, Segments segments, Out h, Count count,
                                 Init init = Init(), Options... options) {
  using states = detail::recurrence_states<A>;
  lanefold::segmented_inclusive_scan(backend, zip_iterator(detail::native_input(a), detail::native_input(b)),
                                     segments, states::written(h), count, compose_affine{},
                                     states::init(init), states::option(options)...);
}

LANEFOLD_TAKES_RANGES(linear_recurrence)
LANEFOLD_TAKES_RANGES(segmented_linear_recurrence)

}  // namespace lanefold
