// Random descriptions whose ops take anything. Each must be refused in the library's own words, or compile:
// a compiler's error here would be about the templates, which the user never sees.
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "c_api/support/checks.hpp"
#include "c_api/support/dice.hpp"
#include "c_api/support/seeds.hpp"

namespace lanefold::test {
namespace {

// One type, or a zip of `parts` that gives it.
struct item_shape {
  jit::type type;
  std::vector<item_shape> parts{};
  bool is_plain_zip = false;  // It names no record, and `type` is not used.
};

class plan_inventor {
 public:
  plan_inventor(unsigned seed, jit::target where) : roll_(seed), where_(std::move(where)) {
    where_.checked = roll_.below(3) == 0;
  }

  static constexpr unsigned algorithm_count = 20;

  jit::plan build(unsigned algorithm) {
    const item_shape item = shape();
    const item_shape key = shape();
    const jit::iterator in = input(item), keys = input(key);
    const jit::iterator out = output(item), second = output(item), rest = output(item),
                        out_keys = output(key);
    const jit::iterator counts = output(number()), lengths = output(number());
    const jit::op combine = fold_op(item), test = predicate(), other_test = predicate();
    const std::optional<jit::iterator> init = maybe(input(item));
    const jit::count_options counted{.future_count = maybe(input(integer()))};
    const jit::by_key_options keyed{.key_equal = test, .future_count = counted.future_count};
    switch (algorithm) {
      case 0:
        return jit::build_segmented_inclusive_scan(where_, in, segments(), out, combine, init);
      case 1:
        return jit::build_segmented_reduce(where_, in, segments(), out, combine, init);
      case 2:
        return jit::build_exclusive_scan_by_key(where_, keys, in, out, combine, input(item), keyed);
      case 3:
        return jit::build_reduce_by_key(where_, keys, in, out_keys, out, counts, combine, init, keyed);
      case 4:
        return jit::build_run_length_encode(where_, in, out, lengths, counts, test, counted);
      case 5:
        return jit::build_select(where_, in, out, counts, test, counted);
      case 6:
        return jit::build_partition_flagged(where_, in, input(number()), out, rest, counts, counted);
      case 7:
        return jit::build_three_way_partition(where_, in, out, second, rest, counts, test, other_test,
                                              counted);
      case 8:
        return jit::build_unique(where_, in, out, counts, test, counted);
      case 9:
        return jit::build_unique_by_key(where_, keys, in, out_keys, out, counts, test, counted);
      case 10:
        return jit::build_histogram(where_, in, bins(), counts, counted);
      case 11:
        return jit::build_upper_bound(where_, roll_.below(2) == 0 ? keys : input(item), {}, in, counts, test,
                                      counted);
      case 12:
        return jit::build_arg_min(where_, in, out, counts, counted);
      case 13:
        return jit::build_for_each(where_, in, jit::make_op<void>("[](auto) {}"), counted);
      case 14:
        return jit::build_merge_sort(where_, in, out, order());
      case 15:
        return jit::build_segmented_sort_by_key(where_, keys, in, segments(), out_keys, out, order());
      case 16:
        return jit::build_radix_sort_by_key(where_, keys, in, out_keys, out, jit::sort_order::descending,
                                            jit::bit_range{});
      case 17:
        return jit::build_arg_sort(where_, in, counts, order());
      case 18:
        if (roll_.below(2) == 0) return jit::build_top_k(where_, in, out, counts, {}, order());
        return jit::build_segmented_top_k(where_, in, segments(), out, counts, {}, order());
      default:
        return jit::build_reduce(where_, in, out, combine, init, {.future_count = input(integer())});
    }
  }

 private:
  static jit::type pair_type() {
    return jit::struct_type("pair", 16, 8,
                            {{"a", jit::type_of<std::int16_t>(), 0}, {"b", jit::type_of<double>(), 8}});
  }

  std::optional<jit::iterator> maybe(const jit::iterator& given) {
    return roll_.below(2) == 0 ? std::nullopt : std::optional(given);
  }

  item_shape scalar_from(std::uint32_t first, std::uint32_t last) {
    return {jit::scalar_type(static_cast<jit::scalar>(first + roll_.below(last - first + 1)))};
  }

  item_shape number() { return scalar_from(LF_BOOL, LF_C128); }
  item_shape integer() { return scalar_from(LF_I8, LF_U64); }

  item_shape shape(int depth = 0) {
    switch (roll_.below(depth < 2 ? 12 : 9)) {
      case 0:
        return {pair_type()};
      case 1:
        return {jit::type_of<float*>()};
      case 2:
        return {jit::array_type(jit::type_of<std::uint8_t>(), roll_.pick(std::array{3, 40, 512}))};
      case 9:
        return {pair_type(), {number(), number()}};
      case 10:
      case 11:
        return {pair_type(), {shape(depth + 1), shape(depth + 1)}, true};
      default:
        return number();
    }
  }

  jit::iterator zip_of(const item_shape& item, jit::iterator (plan_inventor::*make)(const item_shape&)) {
    std::vector<jit::iterator> parts;
    parts.reserve(item.parts.size());
    for (const item_shape& part : item.parts) parts.push_back((this->*make)(part));
    return item.is_plain_zip ? jit::zip_iterator(parts) : jit::zip_iterator(parts, item.type);
  }

  jit::iterator rearranged(const jit::iterator& base) {
    switch (roll_.below(10)) {
      case 0:
        return jit::reverse_iterator(jit::take_iterator(base));
      case 1:
        return jit::strided_iterator(base);
      case 2:
        return jit::take_iterator(base);
      case 3:
        return jit::permutation_iterator(base, input(integer()));
      default:
        return base;
    }
  }

  jit::iterator input(const item_shape& item) {
    if (!item.parts.empty()) return rearranged(zip_of(item, &plan_inventor::input));
    const jit::buffer<std::byte> memory(item.type);
    switch (roll_.below(12)) {
      case 0:
        return jit::constant_iterator<std::byte>(item.type);
      case 1:
        return jit::counting_iterator<std::byte>(item.type);
      case 2:
        return jit::cache_modified_iterator(memory, jit::load_hint::streaming);
      case 3:
        return jit::transform_iterator(rearranged(memory), jit::identity{});
      default:
        return rearranged(memory);
    }
  }

  // Usually one that holds such items.
  jit::iterator output(const item_shape& wanted) {
    const item_shape item = roll_.below(6) == 0 ? shape() : wanted;
    if (!item.parts.empty()) return rearranged(zip_of(item, &plan_inventor::output));
    const jit::buffer<std::byte> memory(item.type);
    switch (roll_.below(12)) {
      case 0:
        return rearranged(jit::discard_iterator(item.type));
      case 1:
        return jit::transform_output_iterator(rearranged(memory), jit::identity{});
      case 2:
        return jit::transform_output_iterator(jit::buffer<int>(),
                                              jit::make_op<int>("[](auto) { return 1; }"));
      default:
        return rearranged(memory);
    }
  }

  jit::op any_built_in() { return jit::builtin(LF_PLUS + roll_.below(LF_MERGE_MOMENTS)); }

  jit::op fold_op(const item_shape& item) {
    if (roll_.below(2) == 0 && !item.is_plain_zip) {
      return jit::make_op({.entry = "[](auto a, auto) { return a; }", .result = item.type});
    }
    return roll_.below(2) == 0 ? jit::plus{} : any_built_in();
  }

  jit::op predicate() {
    if (roll_.below(2) == 0) return any_built_in();
    if (roll_.below(2) == 0) return jit::equal_to{};
    return jit::make_op({.entry = "[](auto...) { return 1; }", .result = number().type});
  }

  jit::op order() { return roll_.below(2) == 0 ? jit::less{} : predicate(); }

  jit::segments segments() {
    const jit::iterator begins = input(integer()), ends = input(integer());
    return roll_.pick(std::array{jit::offset_segments(begins, {}), jit::range_segments(begins, ends, {}),
                                 jit::fixed_segments({}), jit::column_segments({}, {})});
  }

  jit::bins bins() {
    const item_shape level = number();
    if (roll_.below(2) == 0) return jit::bin_edges(input(level), {});
    const jit::value<std::byte> lower(level.type), upper(level.type);
    return jit::even_bins({}, lower, upper);
  }

  dice roll_;
  jit::target where_;
};

// Draws until a description is accepted.
testing::AssertionResult compiles_once_accepted(unsigned seed, const jit::target& where) {
  plan_inventor inventor(seed, where);
  for (int attempt = 0; attempt < 1000; ++attempt) {
    try {
      std::ignore = inventor.build(seed % plan_inventor::algorithm_count);
      return testing::AssertionSuccess();
    } catch (const error& failure) {
      if (failure.code() == error_code::invalid || failure.code() == error_code::unsupported) continue;
      return testing::AssertionFailure() << std::string(failure.what()).substr(0, 2000);
    }
  }
  return testing::AssertionFailure() << "every description was refused";
}

TEST(Fit, WhatIsAcceptedCompiles) {
  std::vector<jit::target> targets{{.backend = jit::backend::host, .options = {"-O0"}},
                                   {.backend = jit::backend::simulator, .options = {"-O0"}}};
  if (LANEFOLD_TEST_HAS_CUDA != 0) targets.push_back({.arch = "compute_90"});
  for (const unsigned seed : seeds(plan_inventor::algorithm_count)) {
    const jit::target& where = targets[seed / plan_inventor::algorithm_count % targets.size()];
    EXPECT_TRUE(compiles_once_accepted(seed, where)) << "LANEFOLD_TEST_SEED=" << seed;
  }
}

}  // namespace
}  // namespace lanefold::test
