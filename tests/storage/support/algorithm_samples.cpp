#include "storage/support/algorithm_samples.hpp"

#include "storage/support/sample_calls.hpp"

namespace lanefold::test {
namespace {

using namespace samples;

jit::op same_tens() { return jit::make_op<bool>("[](long a, long b) { return a / 10 == b / 10; }"); }

sample_plan checked_ranges() {
  const auto build = [] {
    return jit::build_segmented_exclusive_scan({.backend = jit::backend::host, .checked = true}, buffer(),
                                               jit::range_segments(buffer(), buffer(), {}), buffer(),
                                               jit::plus{}, value(),
                                               {.accumulator = jit::type_of<std::uint8_t>()});
  };
  const auto with_ends = [](const items& ends) {
    return expect_call(4, {{{1, 2, 9, 4}}, {{2, 0}}, {ends}, {{2}}, result({250, -1, 250, 3}), {{250}}});
  };
  const auto check = [=](const owned_plan& plan) {
    with_ends({4, 1})(plan);
    EXPECT_TRUE(
        throws([&] { with_ends({5, 1})(plan); }, error_code::invalid, {"segment 0 has the offset 5"}));
  };
  return {"segmented-ranges", build, check};
}

sample_plan columns() {
  return {"segmented-columns",
          [] { return jit::build_segmented_reduce(host, buffer(), jit::column_segments({}, {}), buffer()); },
          expect_call(6, {{{1, 2, 3, 4, 5, 6}}, {{2}}, {{3}}, result({5, 7, 9})})};
}

sample_plan scan_by_key() {
  const auto build = [] {
    return jit::build_exclusive_scan_by_key(host, buffer(), buffer(), buffer(), jit::plus{}, value(),
                                            {.key_equal = same_tens()});
  };
  return {"scan-by-key", build, expect_call(3, {{{1, 2, 30}}, {{4, 5, 6}}, result({7, 11, 7}), {{7}}})};
}

sample_plan reduce_by_key() {
  const auto build = [] {
    return jit::build_reduce_by_key(host, buffer(), buffer(), buffer(), buffer(), buffer(), jit::multiplies{},
                                    value(), {.key_equal = same_tens()});
  };
  return {"reduce-by-key", build,
          expect_call(3, {{{1, 2, 30}}, {{4, 5, 6}}, result({1, 30}), result({40, 12}), result({2}), {{2}}})};
}

sample_plan run_length_encode() {
  return {
      "run-length-encode",
      [] { return jit::build_run_length_encode(host, buffer(), buffer(), buffer(), buffer(), same_tens()); },
      expect_call(3, {{{1, 2, 30}}, result({1, 30}), result({2, 1}), result({2})})};
}

sample_plan counted_select() {
  return {"select-flags",
          [] {
            return jit::build_select_flagged(host, buffer(), buffer(), buffer(), buffer(),
                                             {.future_count = buffer()});
          },
          expect_call(4, {{{4, 5, 6, 7}}, {{1, 0, 1, 1}}, result({4, 6, -1}), result({2}), {{3}}})};
}

sample_plan three_way_partition() {
  const auto build = [] {
    return jit::build_three_way_partition(host, buffer(), buffer(), buffer(), buffer(), buffer(),
                                          jit::logical_not{},
                                          jit::make_op<bool>("[](long x) { return x < 5; }"));
  };
  return {"select-three-way", build,
          expect_call(4, {{{9, 0, 3, 4}}, result({0}), result({3, 4}), result({9}), result({1, 2})})};
}

sample_plan unique_by_key() {
  return {"unique",
          [] {
            return jit::build_unique_by_key(host, buffer(), buffer(), buffer(), buffer(), buffer(),
                                            same_tens());
          },
          expect_call(3, {{{1, 2, 30}}, {{4, 5, 6}}, result({1, 30}), result({4, 6}), result({2})})};
}

sample_plan even_histogram() {
  const auto build = [] {
    return jit::build_histogram(host, buffer(),
                                jit::even_bins({}, value(), value(), jit::upper_edge::included), buffer());
  };
  return {"histogram-even", build, expect_call(4, {{{3, 4, 8, 10}}, {{2}}, {{4}}, {{10}}, result({1, 2})})};
}

sample_plan histogram_of_edges() {
  return {"histogram-edges",
          [] { return jit::build_histogram(host, buffer(), jit::bin_edges(buffer(), {}), buffer()); },
          expect_call(4, {{{3, 4, 8, 10}}, {{0, 5, 10}}, {{2}}, result({2, 1})})};
}

sample_plan search() {
  return {"search",
          [] { return jit::build_upper_bound(host, buffer(), {}, buffer(), buffer(), jit::greater{}); },
          expect_call(2, {{{9, 5, 5, 1}}, {{4}}, {{5, 7}}, result({3, 1})})};
}

sample_plan extremum() {
  return {"extremum", [] { return jit::build_arg_max(host, buffer(), buffer(), buffer()); },
          expect_call(3, {{{4, 9, 2}}, result({9}), result({1})})};
}

sample_plan for_each() {
  const auto build = [] {
    return jit::build_for_each(
        host, buffer(), jit::make_stateful_op<void, int64_t*>("[](long* marks, long x) { marks[x] = 1; }"));
  };
  const auto check = [](const owned_plan& plan) {
    items marks(3);
    expect_call(2, {{{2, 0}}, {{reinterpret_cast<int64_t>(marks.data())}}})(plan);
    EXPECT_EQ(marks, (items{1, 0, 1}));
  };
  return {"for-each", build, check};
}

sample_plan merge_sort() {
  const auto build = [] {
    return jit::build_segmented_sort_by_key(host, buffer(), buffer(), jit::offset_segments(buffer(), {}),
                                            buffer(), buffer(), jit::greater{});
  };
  return {
      "merge-sort", build,
      expect_call(
          4,
          {{{1, 2, 3, 4}}, {{5, 6, 7, 8}}, {{0, 3, 4}}, {{2}}, result({3, 2, 1, 4}), result({7, 6, 5, 8})})};
}

sample_plan radix_sort() {
  const auto build = [] {
    return jit::build_radix_sort_by_key(host, buffer(), buffer(), buffer(), buffer(),
                                        jit::sort_order::descending, jit::bit_range{});
  };
  return {"radix-sort", build,
          expect_call(
              4, {{{8, 2, 3, 4}}, {{5, 6, 7, 9}}, result({4, 2, 3, 8}), result({9, 6, 7, 5}), {{1}}, {{3}}})};
}

// A radix sort's record with neither values nor an output of keys.
sample_plan arg_sort() {
  return {"arg-sort", [] { return jit::build_arg_sort(host, buffer(), buffer()); },
          expect_call(3, {{{4, 9, 2}}, result({2, 0, 1})})};
}

// The host has no use for the permission, and so leaves the input as it was.
// Version 2 told these from the ones above only by what their records left out.
std::vector<sample_plan> simpler_forms() {
  const auto odd = [] { return jit::make_op<bool>("[](long x) { return x % 2; }"); };
  return {
      {"scan",
       [] {
         return jit::build_exclusive_scan(host, buffer(), buffer(), jit::plus{}, value(),
                                          {.total = buffer()});
       },
       expect_call(2, {{{4, 5}}, result({1, 5}), {{1}}, result({10})})},
      {"reduce",
       [] {
         return jit::build_reduce(host, buffer(), buffer(), jit::plus{}, jit::no_init,
                                  {.future_count = buffer()});
       },
       expect_call(3, {{{4, 5, 6}}, result({9}), {{2}}})},
      {"transform", [] { return jit::build_transform(host, {buffer(), value()}, buffer(), jit::minus{}); },
       expect_call(2, {{{4, 5}}, {{1}}, result({3, 4})})},
      {"segmented-offsets",
       [] {
         return jit::build_segmented_reduce(host, buffer(), jit::offset_segments(buffer(), {}), buffer());
       },
       expect_call(3, {{{4, 5, 6}}, {{0, 1, 3}}, {{2}}, result({4, 11})})},
      {"segmented-fixed",
       [] { return jit::build_segmented_inclusive_scan(host, buffer(), jit::fixed_segments({}), buffer()); },
       expect_call(3, {{{4, 5, 6}}, {{2}}, result({4, 9, 6})})},
      {"partition", [=] { return jit::build_partition(host, buffer(), buffer(), buffer(), buffer(), odd()); },
       expect_call(3, {{{4, 5, 6}}, result({5}), result({4, 6}), result({1})})},
      {"unique-items", [] { return jit::build_unique(host, buffer(), buffer(), buffer()); },
       expect_call(3, {{{4, 4, 6}}, result({4, 6}), result({2})})},
      {"lower-bound", [] { return jit::build_lower_bound(host, buffer(), {}, buffer(), buffer()); },
       expect_call(1, {{{1, 5, 5}}, {{3}}, {{5}}, result({1})})},
      {"arg-min", [] { return jit::build_arg_min(host, buffer(), buffer(), buffer()); },
       expect_call(3, {{{4, 9, 3}}, result({3}), result({2})})},
      {"merge-sort-items", [] { return jit::build_merge_sort(host, buffer(), buffer()); },
       expect_call(3, {{{4, 9, 2}}, result({2, 4, 9})})},
      {"radix-sort-items", [] { return jit::build_radix_sort(host, buffer(), buffer()); },
       expect_call(3, {{{4, 9, 2}}, result({2, 4, 9})})},
      {"arg-sort-descending", [] { return jit::build_arg_sort(host, buffer(), buffer(), jit::greater{}); },
       expect_call(3, {{{4, 9, 2}}, result({1, 0, 2})})},
      {"arg-sort-by-op",
       [] {
         return jit::build_arg_sort(host, buffer(), buffer(),
                                    jit::make_op<bool>("[](long a, long b) { return a % 3 < b % 3; }"));
       },
       expect_call(3, {{{2, 9, 4}}, result({1, 2, 0})})}};
}

}  // namespace

std::vector<sample_plan> algorithm_samples() {
  std::vector<sample_plan> all = simpler_forms();
  all.insert(all.end(), {checked_ranges(), columns(), scan_by_key(), reduce_by_key(), run_length_encode(),
                         counted_select(), three_way_partition(), unique_by_key(), even_histogram(),
                         histogram_of_edges(), search(), extremum(), for_each(), merge_sort(), radix_sort(),
                         arg_sort()});
  const std::vector<sample_plan> later = version_3_samples();
  all.insert(all.end(), later.begin(), later.end());
  return all;
}

}  // namespace lanefold::test
