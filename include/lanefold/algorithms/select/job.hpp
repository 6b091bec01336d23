// Everything that one select, partition or unique reads and writes. A chooser gives each item the number of
// its part, and each part has an output. An item whose number is past the last part is dropped.
#pragma once

#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/algorithms/framework/keys.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/items/tuple.hpp>

namespace lanefold::detail {

// Besides the two choosers here there is key_runs, which gives part 0 the first item of each run.

// An item goes to part 0 if its flag is set, and else to part 1.
template <class Flags>
struct by_flags {
  Flags flags;
};

// An item goes to the part of the first predicate that holds, or else to the part after them all.
template <class... Predicates>
struct by_predicates {
  tuple<Predicates...> predicates;

  LANEFOLD_CALLS_USER_CODE
  template <class Side, int Part = 0, class Item>
  [[nodiscard]] LANEFOLD_HOST_DEVICE int part_of(const Item& item) const {
    if constexpr (Part == sizeof...(Predicates)) {
      return Part;
    } else {
      return Side::test(get<Part>(predicates), item) ? Part : part_of<Side, Part + 1>(item);
    }
  }
};

// `counts` gets the sizes of the parts, but for a partition's last.
template <class In, class Chooser, class Counts, class... Outs>
struct select_job {
  static constexpr int parts = sizeof...(Outs);
  static constexpr int reported_counts = larger(parts - 1, 1);

  In in;
  Chooser chooser;
  Counts counts;
  tuple<bounded_output<Outs>...> outs;
};

template <int Parts>
struct part_sizes {
  int64 of[Parts];

  LANEFOLD_HOST_DEVICE part_sizes operator+(const part_sizes& other) const {
    part_sizes sum = *this;
    for (int part = 0; part < Parts; ++part) sum.of[part] += other.of[part];
    return sum;
  }
};

// Its input and its output are zips of keys and values.
template <class In, class Chooser>
inline constexpr bool is_unique_by_key = false;
template <class In, class Keys, class Equal>
inline constexpr bool is_unique_by_key<In, key_runs<Keys, Equal>> = !is_same<In, Keys>;

// The shared memory that a kernel needs beside each item.
template <class Chooser>
inline constexpr int flag_bytes = 0;
template <class Flags>
inline constexpr int flag_bytes<by_flags<Flags>> = 1;

}  // namespace lanefold::detail
