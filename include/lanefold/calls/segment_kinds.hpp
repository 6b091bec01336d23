// What a segmented call needs to know of each kind of segments. Each specialisation has:
//   native(segments)      the same, over native iterators
//   algorithm(...)        its scheduler
//   sizes(...)            the call's sizes
//   results               how many a reduce gives, or a scan has totals, from those
//   check(segments)       what the checked mode looks at
//   with_operands(...)    calls a function with the segments' own operands
#pragma once

#include <lanefold/algorithms/fold/columns/schedule.hpp>
#include <lanefold/algorithms/fold/ranges/schedule.hpp>
#include <lanefold/algorithms/fold/rows/schedule.hpp>
#include <lanefold/algorithms/framework/check/offsets.hpp>
#include <lanefold/calls/dispatch.hpp>

namespace lanefold::detail {

template <class Segments>
struct segment_kind {
  static constexpr bool exists = false;
};

template <class Iterator>
inline constexpr bool reads_integers = access::is_readable<Iterator>() && is_integer<value_of<Iterator>>;

template <class Offsets>
struct segment_kind<offset_segments<Offsets>> {
  using segments = offset_segments<Offsets>;
  static constexpr bool exists = reads_integers<Offsets>;

  static auto native(const segments& given) {
    return offset_segments(native_input(given.offsets), given.count);
  }
  static scheduler algorithm(const fold_types& types, bool reduces) {
    return offset_scheduler(types.accumulator_bytes, reduces);
  }
  static call_sizes sizes(const segments& given, int64 count) { return {count, given.count}; }
  static constexpr auto results = whole_extent;

  static auto check(const segments& given) {
    return offset_check<1, Offsets, Offsets>{given.offsets, given.offsets, given.count};
  }

  template <class Function>
  static void with_operands(const segments& given, const Function& call) {
    call(operand{given.offsets, borders_of_extent(sizes(given, 0)), operand_role::offsets});
  }
};

template <class Begins, class Ends>
struct segment_kind<range_segments<Begins, Ends>> {
  using segments = range_segments<Begins, Ends>;
  static constexpr bool exists = reads_integers<Begins> && reads_integers<Ends>;

  static auto native(const segments& given) {
    return range_segments(native_input(given.begins), native_input(given.ends), given.count);
  }
  static scheduler algorithm(const fold_types& types, bool reduces) {
    return range_scheduler(types.accumulator_bytes, reduces);
  }
  static call_sizes sizes(const segments& given, int64 count) { return {count, given.count}; }
  static constexpr auto results = whole_extent;
  static auto check(const segments& given) {
    return offset_check<0, Begins, Ends>{given.begins, given.ends, given.count};
  }

  template <class Function>
  static void with_operands(const segments& given, const Function& call) {
    call(operand{given.begins, given.count, operand_role::offsets},
         operand{given.ends, given.count, operand_role::offsets});
  }
};

template <class Offsets>
struct segment_kind<row_segments<Offsets>> {
  using segments = row_segments<Offsets>;
  static constexpr bool exists = reads_integers<Offsets>;

  static auto native(const segments& given) {
    return row_segments(native_input(given.rows.offsets), given.rows.count, given.width);
  }
  static scheduler algorithm(const fold_types& types, bool reduces) {
    return column_scheduler<true>(types, reduces);
  }
  static call_sizes sizes(const segments& given, int64 count) {
    return {count, given.rows.count, given.width};
  }
  static constexpr auto results = columns_of_segments;

  static auto check(const segments& given) {
    return offset_check<1, Offsets, Offsets>{given.rows.offsets, given.rows.offsets, given.rows.count,
                                             given.width};
  }

  template <class Function>
  static void with_operands(const segments& given, const Function& call) {
    segment_kind<offset_segments<Offsets>>::with_operands(given.rows, call);
  }
};

// The kinds of segments that numbers alone describe.
template <class Segments>
struct regular_segment_kind {
  static constexpr bool exists = true;

  static constexpr auto results = segments_of_length;
  static Segments native(Segments given) { return given; }
  static no_check check(Segments) { return {}; }

  template <class Function>
  static void with_operands(Segments, const Function& call) {
    call();
  }
};

template <>
struct segment_kind<fixed_segments> : regular_segment_kind<fixed_segments> {
  static scheduler algorithm(const fold_types& types, bool reduces) {
    return fixed_scheduler(types, reduces);
  }
  static call_sizes sizes(fixed_segments given, int64 count) { return {count, given.length}; }
};

template <>
struct segment_kind<column_segments> : regular_segment_kind<column_segments> {
  static scheduler algorithm(const fold_types& types, bool reduces) {
    return column_scheduler<false>(types, reduces);
  }
  static call_sizes sizes(column_segments given, int64 count) { return {count, given.length, given.width}; }
};

}  // namespace lanefold::detail
