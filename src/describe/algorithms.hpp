// What the user says about each algorithm. The glue in src/algorithms checks that it makes sense.
//
// Each struct names its saved record and lists its members, which is all that copying, saving and loading
// need. The order of that list is the saved format: see docs/cache-and-saved-plans.md before changing it.
#pragma once

#include <string_view>
#include <tuple>
#include <vector>

#include "describe/iterator.hpp"

namespace lanefold::runtime {

// A piece that a description must have. A plain pointer is one that it may leave out.
template <class Piece>
struct required {
  const Piece* piece = nullptr;

  required() = default;
  required(const Piece& given) : piece(&given) {}  // NOLINT(google-explicit-constructor)

  const Piece& operator*() const { return *piece; }
  const Piece* operator->() const { return piece; }
};

// A reduce, and what every other scan and reduce shares with it.
struct fold_description {
  static constexpr std::string_view record = "reduce";
  required<iterator> input;
  required<iterator> output;
  required<op> function;
  const iterator* init = nullptr;
  const type* accumulator = nullptr;  // Null: by the accumulator rule.

  auto members() { return std::tie(input, output, function, init, accumulator); }
};

struct scan_description {
  static constexpr std::string_view record = "scan";
  fold_description fold;
  const iterator* total = nullptr;
  bool is_exclusive = false;

  auto members() { return std::tuple_cat(fold.members(), std::tie(total, is_exclusive)); }
};

struct transform_description {
  static constexpr std::string_view record = "transform";
  std::vector<const iterator*> inputs;
  required<iterator> output;
  required<op> function;

  auto members() { return std::tie(inputs, output, function); }
};

// With offsets, `extent` holds the number of segments. Without, it holds their length.
struct segments_description {
  const iterator* offsets = nullptr;
  const iterator* ends = nullptr;  // With these, the offsets are only the begins.
  slot_index extent = 0;
  bool are_columns = false;
  slot_index width = 0;

  auto members() { return std::tie(offsets, ends, extent, are_columns, width); }
};

struct segmented_description {
  static constexpr std::string_view record = "segmented";
  fold_description fold;
  segments_description segments;
  bool reduces = false;
  bool is_exclusive = false;

  auto members() {
    return std::tuple_cat(fold.members(), segments.members(), std::tie(reduces, is_exclusive));
  }
};

struct runs_description {
  required<iterator> keys;
  const op* equal = nullptr;  // Null: equal_to.

  auto members() { return std::tie(keys, equal); }
};

struct scan_by_key_description {
  static constexpr std::string_view record = "scan_by_key";
  runs_description runs;
  fold_description fold;
  bool is_exclusive = false;

  auto members() { return std::tuple_cat(runs.members(), fold.members(), std::tie(is_exclusive)); }
};

struct reduce_by_key_description {
  static constexpr std::string_view record = "reduce_by_key";
  runs_description runs;
  fold_description fold;
  required<iterator> out_keys;
  required<iterator> out_count;

  auto members() { return std::tuple_cat(runs.members(), fold.members(), std::tie(out_keys, out_count)); }
};

struct run_length_description {
  static constexpr std::string_view record = "run_length_encode";
  runs_description runs;
  required<iterator> out_keys;
  required<iterator> out_lengths;
  required<iterator> out_count;

  auto members() { return std::tuple_cat(runs.members(), std::tie(out_keys, out_lengths, out_count)); }
};

// A select has one output, a partition two, and a three-way partition three.
struct select_description {
  static constexpr std::string_view record = "select";
  required<iterator> input;
  const iterator* flags = nullptr;
  std::vector<const op*> predicates;
  std::vector<const iterator*> outputs;
  required<iterator> out_counts;

  auto members() { return std::tie(input, flags, predicates, outputs, out_counts); }
};

// Without values, the keys are the items.
struct unique_description {
  static constexpr std::string_view record = "unique";
  runs_description runs;
  required<iterator> out_keys;
  const iterator* values = nullptr;
  const iterator* out_values = nullptr;
  required<iterator> out_count;

  auto members() { return std::tuple_cat(runs.members(), std::tie(out_keys, values, out_values, out_count)); }
};

// It has edges, or else a type of level and the slots of an even range.
struct histogram_description {
  static constexpr std::string_view record = "histogram";
  required<iterator> input;
  required<iterator> output;
  slot_index bin_count = 0;
  const iterator* edges = nullptr;
  const type* level = nullptr;
  slot_index lower = 0;
  slot_index upper = 0;
  bool includes_upper = false;

  auto members() { return std::tie(input, output, bin_count, edges, level, lower, upper, includes_upper); }
};

struct search_description {
  static constexpr std::string_view record = "search";
  required<iterator> sorted;
  slot_index sorted_count = 0;
  required<iterator> input;
  required<iterator> output;
  const op* less = nullptr;  // Null: the built-in.
  bool finds_upper = false;

  auto members() { return std::tie(sorted, sorted_count, input, output, less, finds_upper); }
};

struct for_each_description {
  static constexpr std::string_view record = "for_each";
  required<iterator> input;
  required<op> function;

  auto members() { return std::tie(input, function); }
};

struct extremum_description {
  static constexpr std::string_view record = "extremum";
  required<iterator> input;
  required<iterator> output;
  required<iterator> out_index;
  bool finds_largest = false;

  auto members() { return std::tie(input, output, out_index, finds_largest); }
};

// With no values but an output for them, the values are the keys' indices, and the keys need no output.
struct sorted_items {
  required<iterator> keys;
  const iterator* out_keys = nullptr;
  const iterator* values = nullptr;
  const iterator* out_values = nullptr;

  auto members() { return std::tie(keys, out_keys, values, out_values); }
};

struct merge_sort_description {
  static constexpr std::string_view record = "merge_sort";
  sorted_items items;
  const op* less = nullptr;  // Null: the built-in.
  bool is_segmented = false;
  segments_description segments;

  auto members() { return std::tuple_cat(items.members(), std::tie(less, is_segmented), segments.members()); }
};

struct radix_sort_description {
  static constexpr std::string_view record = "radix_sort";
  sorted_items items;
  bool is_descending = false;
  bool has_bit_range = false;
  slot_index begin_bit = 0;
  slot_index end_bit = 0;

  auto members() {
    return std::tuple_cat(items.members(), std::tie(is_descending, has_bit_range, begin_bit, end_bit));
  }
};

// Calls visit(member) for each, in order.
template <class Description, class Visitor>
void for_each_member(Description& described, const Visitor& visit) {
  std::apply([&](auto&... members) { (visit(members), ...); }, described.members());
}

}  // namespace lanefold::runtime
