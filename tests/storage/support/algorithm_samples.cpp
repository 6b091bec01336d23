#include "storage/support/algorithm_samples.hpp"

#include <cstdint>

#include "c_api/support/checks.hpp"

namespace lanefold::test {
namespace {

// Every slot holds int64_t, and has a number of its own, so that no two members can change places unseen.
using std::int64_t;
using items = std::vector<int64_t>;
using buffer = jit::buffer<int64_t>;
using value = jit::value<int64_t>;

const jit::target host{jit::backend::host};

// What a slot holds before a call and, if that writes it, afterwards.
struct slot {
  items before;
  items after = before;
};

slot result(const items& expected) { return {items(expected.size(), -1), expected}; }

std::function<void(const owned_plan&)> expect_call(int64_t count, const std::vector<slot>& slots) {
  return [=](const owned_plan& plan) {
    std::vector<slot> memory = slots;
    std::vector<lf_arg> args;
    args.reserve(memory.size());
    for (const slot& each : memory) args.push_back(arg_of(each.before));
    compute(plan, count, args);
    for (std::size_t number = 0; number < memory.size(); ++number) {
      EXPECT_EQ(memory[number].before, memory[number].after) << "slot " << number;
    }
  };
}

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

sample_plan weighted_histogram() {
  return {"weighted-histogram",
          [] {
            return jit::build_weighted_histogram(host, buffer(), buffer(), jit::bin_edges(buffer(), {}),
                                                 buffer());
          },
          expect_call(3, {{{3, 8, 4}}, {{7, 2, 6}}, {{0, 5, 10}}, {{2}}, result({13, 2})}), 3};
}

sample_plan channel_histogram() {
  return {
      "channel-histogram",
      [] { return jit::build_channel_histogram(host, buffer(), {}, jit::bin_edges(buffer(), {}), buffer()); },
      expect_call(3, {{{3, 8, 4}}, {{3}}, {{0, 5, 10}}, {{2}}, result({1, 0, 0, 1, 1, 0})}), 3};
}

sample_plan scatter_reduce() {
  return {"scatter-reduce", [] { return jit::build_scatter_reduce(host, buffer(), buffer(), buffer(), {}); },
          expect_call(3, {{{1, 0, 1}}, {{7, 2, 6}}, result({2, 13}), {{2}}}), 3};
}

sample_plan group_by() {
  return {"group-by",
          [] { return jit::build_group_by(host, buffer(), buffer(), buffer(), buffer(), buffer()); },
          expect_call(3, {{{9, 4, 9}}, {{7, 2, 6}}, result({4, 9}), result({2, 13}), result({2})}), 3};
}

sample_plan search() {
  return {"search",
          [] { return jit::build_upper_bound(host, buffer(), {}, buffer(), buffer(), jit::greater{}); },
          expect_call(2, {{{9, 5, 5, 1}}, {{4}}, {{5, 7}}, result({3, 1})})};
}

sample_plan row_search() {
  return {"row-search",
          [] { return jit::build_lower_bound_by_row(host, buffer(), {}, buffer(), buffer(), {}); },
          expect_call(2, {{{1, 5, 2, 9}}, {{4}}, {{5, 10}}, result({1, 2}), {{2}}}), 3};
}

sample_plan gathered_rows() {
  return {"gather-rows", [] { return jit::build_gather_rows(host, buffer(), {}, buffer(), buffer(), {}); },
          expect_call(2, {{{1, 5, 2, 9}}, {{4}}, {{1}}, result({2, 9}), {{2}}}), 3};
}

sample_plan reversed_rows() {
  const auto build = [] {
    return jit::build_segmented_inclusive_scan(
        host, buffer(), jit::row_segments(buffer(), {}, {}), buffer(), jit::plus{}, buffer(),
        {.init_per_segment = true, .total = buffer(), .reverse = true});
  };
  return {
      "reversed-rows", build,
      expect_call(
          4,
          {{{1, 2, 3, 4}}, {{0, 2}}, {{1}}, {{2}}, result({14, 26, 13, 24}), {{10, 20}}, result({14, 26})}),
      3};
}

sample_plan recurrence() {
  const auto build = [] {
    const jit::iterator states = jit::zip_iterator(jit::discard_iterator<int64_t>(), buffer());
    const jit::iterator steps = jit::zip_iterator(buffer(), buffer());
    return jit::build_inclusive_scan(host, steps, states, jit::compose_affine{});
  };
  return {"compose-affine", build, expect_call(3, {{{9, 2, 3}}, {{1, 4, 5}}, result({1, 6, 23})}), 3};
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

sample_plan chosen_sort() {
  return {"sort", [] { return jit::build_sort(host, buffer(), buffer(), jit::greater{}); },
          expect_call(3, {{{4, 9, 2}}, result({9, 4, 2})}), 3};
}

sample_plan counted_sort() {
  const auto build = [] {
    return jit::build_sort(host, buffer(), buffer(), jit::less{}, {.future_count = buffer()});
  };
  return {"counted-sort", build, expect_call(3, {{{9, 4, 2}}, result({4, 9, -1}), {{2}}}), 3};
}

// The host has no use for the permission, and so leaves the input as it was.
sample_plan overwriting_sort() {
  const auto build = [] {
    return jit::build_sort(host, buffer(), buffer(), jit::less{}, {}, jit::sort_input::overwritten);
  };
  return {"overwriting-sort", build, expect_call(3, {{{9, 4, 2}}, result({2, 4, 9})}), 3};
}

sample_plan top_k() {
  const auto build = [] {
    return jit::build_segmented_top_k(host, buffer(), jit::fixed_segments({}), buffer(), buffer(), {});
  };
  return {"top-k", build,
          expect_call(5, {{{4, 9, 2, 7, 7}}, {{3}}, result({9, 4, 7, 7}), result({1, 0, 0, 1}), {{2}}}), 3};
}

sample_plan merged_pairs() {
  const auto build = [] {
    return jit::build_merge_by_key(host, buffer(), buffer(), {}, buffer(), buffer(), {}, buffer(), buffer(),
                                   jit::greater{});
  };
  return {
      "merge-by-key", build,
      expect_call(3, {{{9, 2}}, {{1, 2}}, {{2}}, {{4}}, {{3}}, {{1}}, result({9, 4, 2}), result({1, 3, 2})}),
      3};
}

sample_plan difference_of_sets() {
  return {"set-difference",
          [] { return jit::build_set_difference(host, buffer(), {}, buffer(), {}, buffer(), buffer()); },
          expect_call(4, {{{2, 4, 9}}, {{3}}, {{4}}, {{1}}, result({2, 9}), result({2})}), 3};
}

sample_plan repeated_items() {
  return {"repeat", [] { return jit::build_repeat(host, buffer(), buffer(), {}, buffer()); },
          expect_call(3, {{{4, 9}}, {{1, 2}}, {{2}}, result({4, 9, 9})}), 3};
}

sample_plan adjacent_difference() {
  return {"adjacent-difference", [] { return jit::build_adjacent_difference(host, buffer(), buffer()); },
          expect_call(3, {{{4, 9, 2}}, result({4, 5, -7})}), 3};
}

sample_plan shifted_and_combined() {
  const auto build = [] {
    const jit::op weigh = jit::make_op<int64_t>("[](long x, long y) { return 10 * x + y; }");
    return jit::build_transform(host, jit::shifted_iterator(buffer()),
                                jit::combine_output_iterator(buffer(), buffer(), weigh), jit::identity{});
  };
  return {"shifted-and-combined", build,
          expect_call(4, {{{4, 5, 6, 7}}, {{1, 2}}, result({1, 42, 3, 64}), {{1, 2, 3, 4}}}), 3};
}

sample_plan layouts() {
  const auto build = [] {
    return jit::build_transform(host, jit::layout_iterator<2>(buffer(), /*is_transposed=*/true),
                                jit::layout_iterator<1>(buffer()), jit::identity{});
  };
  return {"layouts", build,
          expect_call(4, {{{4, 5, 6, 7}}, {{0, 2, 2, 1, 2}}, result({7, 5, 6, 4}), {{3, 4, -1}}}), 3};
}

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
  all.insert(all.end(), {checked_ranges(),
                         columns(),
                         scan_by_key(),
                         reduce_by_key(),
                         run_length_encode(),
                         counted_select(),
                         three_way_partition(),
                         unique_by_key(),
                         even_histogram(),
                         histogram_of_edges(),
                         weighted_histogram(),
                         channel_histogram(),
                         scatter_reduce(),
                         group_by(),
                         search(),
                         extremum(),
                         for_each(),
                         merge_sort(),
                         radix_sort(),
                         arg_sort(),
                         chosen_sort(),
                         counted_sort(),
                         overwriting_sort(),
                         top_k(),
                         merged_pairs(),
                         difference_of_sets(),
                         repeated_items(),
                         adjacent_difference(),
                         row_search(),
                         gathered_rows(),
                         recurrence(),
                         reversed_rows(),
                         shifted_and_combined(),
                         layouts()});
  return all;
}

}  // namespace lanefold::test
