// Random descriptions: any status will do, but never a crash or an internal error. It runs under
// AddressSanitizer and UndefinedBehaviorSanitizer, as does the library that it links.
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>

#include "c_api/support/c_handles.hpp"
#include "c_api/support/dice.hpp"
#include "c_api/support/scoped_variable.hpp"
#include "c_api/support/seeds.hpp"

namespace lanefold::test {
namespace {

class description_fuzzer {
 public:
  explicit description_fuzzer(unsigned seed)
      : roll_(seed), owner_(make_builder(LF_BACKEND_HOST + seed % 2, seed % 3 == 0 ? LF_TARGET_CHECKED : 0)) {
    for (std::uint32_t scalar : {LF_I32, LF_U8, LF_F64}) keep(types_, lf_type_scalar(builder(), scalar));
    for (std::uint32_t kind : {LF_PLUS, LF_IDENTITY}) keep(ops_, lf_op_builtin(builder(), kind));
    keep(iterators_, lf_iter_buffer(builder(), types_.front(), 0));
  }

  static constexpr std::size_t algorithm_count = 19;

  // Returns the status of a build.
  lf_status step(std::size_t algorithm) {
    if (roll_.below(3) == 0) keep(types_, new_type());
    if (roll_.below(3) == 0) keep(ops_, new_op());
    keep(iterators_, new_iterator());
    return build(algorithm);
  }

 private:
  lf_builder* builder() { return owner_.get(); }

  template <class Handle>
  static void keep(std::vector<const Handle*>& pool, const Handle* made) {
    if (made != nullptr) pool.push_back(made);
  }

  template <class Handle>
  const Handle* from(const std::vector<const Handle*>& pool) {
    return roll_.below(100) == 0 ? nullptr : roll_.pick(pool);
  }

  const lf_type* type() { return from(types_); }
  const lf_op* op() { return from(ops_); }
  const lf_iter* iterator() { return from(iterators_); }
  const lf_iter* maybe_iterator() { return roll_.below(2) == 0 ? nullptr : iterator(); }
  const lf_op* maybe_op() { return roll_.below(2) == 0 ? nullptr : op(); }
  lf_slot slot() { return roll_.small(200); }

  std::vector<const lf_iter*> iterator_list() {
    std::vector<const lf_iter*> list(roll_.rarely() ? roll_.below(20) : 1 + roll_.below(2));
    for (const lf_iter*& each : list) each = iterator();
    return list;
  }

  const lf_type* new_struct() {
    const std::string name = roll_.rarely() ? roll_.text() : "s" + std::to_string(roll_.below(20));
    const std::string odd_name = roll_.text();
    const std::size_t gap = 1 + roll_.below(16);
    const std::array<lf_field, 2> fields{
        {{"a", type(), roll_.usually<std::size_t>(0)},
         {roll_.rarely() ? odd_name.c_str() : "b", type(), roll_.usually(gap)}}};
    const std::size_t alignment = roll_.usually(std::size_t{1} << roll_.below(6));
    return lf_type_struct(builder(), name.c_str(), roll_.usually<std::size_t>(32), alignment, fields.data(),
                          roll_.below(3));
  }

  const lf_type* new_type() {
    switch (roll_.below(5)) {
      case 0:
        return lf_type_scalar(builder(), roll_.small(17));
      case 1:
        return lf_type_pointer(builder(), type());
      case 2:
        return lf_type_array(builder(), type(), roll_.usually(roll_.below(5)));
      default:
        return new_struct();
    }
  }

  const lf_op* new_op() {
    if (roll_.below(2) == 0) return lf_op_builtin(builder(), roll_.small(24));
    const std::string entry = roll_.text();
    const std::string source = roll_.text();
    auto desc = roll_.versioned<lf_op_desc>(3);
    desc.entry = roll_.rarely() ? nullptr : entry.c_str();
    desc.source = roll_.rarely() ? nullptr : source.c_str();
    desc.result = desc.flags == LF_OP_NO_RESULT && !roll_.rarely() ? nullptr : type();
    desc.state = roll_.below(2) == 0 ? nullptr : type();
    desc.state_slot = slot();
    return lf_op_create(builder(), &desc);
  }

  const lf_iter* new_iterator() {
    const std::vector<const lf_iter*> parts = iterator_list();
    switch (roll_.below(16)) {
      case 0:
        return lf_iter_constant(builder(), type(), slot());
      case 1:
        return lf_iter_counting(builder(), type(), slot());
      case 2:
        return lf_iter_generate(builder(), op());
      case 3:
        return lf_iter_discard(builder(), type());
      case 4:
        return lf_iter_take(builder(), iterator(), slot());
      case 5:
        return lf_iter_reverse(builder(), iterator());
      case 6:
        return lf_iter_strided(builder(), iterator(), slot());
      case 7:
        return lf_iter_transform(builder(), iterator(), op());
      case 8:
        return lf_iter_transform_output(builder(), iterator(), op());
      case 9:
        return lf_iter_permutation(builder(), iterator(), iterator());
      case 10:
        return lf_iter_zip(builder(), nullptr, parts.data(), parts.size());
      case 11:
        return lf_iter_zip(builder(), type(), parts.data(), parts.size());
      case 12:
        return lf_iter_cache_modified(builder(), iterator(), roll_.small(4));
      default:
        return lf_iter_buffer(builder(), type(), slot());
    }
  }

  lf_segments segments() {
    auto made = sized<lf_segments>();
    made.kind = roll_.usually<std::uint32_t>(LF_SEGMENTS_OFFSETS + roll_.below(4));
    const bool has_offsets = made.kind <= LF_SEGMENTS_RANGES;
    if (has_offsets || roll_.rarely()) made.offsets = iterator();
    if (made.kind == LF_SEGMENTS_RANGES || roll_.rarely()) made.ends = iterator();
    if (made.kind == LF_SEGMENTS_COLUMNS || roll_.rarely()) made.width = slot();
    (has_offsets ? made.count : made.length) = slot();
    return made;
  }

  template <class Desc>
  void fill_operands(Desc& desc) {
    if constexpr (requires { desc.in = iterator(); }) desc.in = iterator();
    if constexpr (requires { desc.out; }) desc.out = iterator();
    if constexpr (requires { desc.keys; }) desc.keys = iterator();
    if constexpr (requires { desc.out_keys; }) desc.out_keys = iterator();
    if constexpr (requires { desc.out_rest; }) desc.out_rest = iterator();
    if constexpr (requires { desc.out_count; }) desc.out_count = iterator();
    if constexpr (std::is_same_v<Desc, lf_merge_sort_desc> || std::is_same_v<Desc, lf_radix_sort_desc>) {
      desc.keys = maybe_iterator();
      if (desc.keys == nullptr && !roll_.rarely()) desc.out_keys = nullptr;
    }
    if constexpr (requires { desc.future_count; })
      desc.future_count = roll_.below(4) == 0 ? iterator() : nullptr;
  }

  template <class Desc>
  void fill_functions(Desc& desc) {
    if constexpr (requires { desc.op; }) desc.op = op();
    if constexpr (requires { desc.equal; }) desc.equal = maybe_op();
    if constexpr (requires { desc.init; }) {
      desc.init = maybe_iterator();
      desc.accumulator = roll_.below(4) == 0 ? type() : nullptr;
    }
    if constexpr (requires { desc.predicate; }) {
      desc.predicate = maybe_op();
      desc.item_flags = maybe_iterator();
    }
  }

  // Fills the members that several descriptions have, and leaves the others to `finish`.
  template <class Desc, class Finish = void (*)(Desc&)>
  lf_status try_build(build_function<Desc> build_plan, const Finish& finish = [](Desc&) {}) {
    auto desc = roll_.versioned<Desc>(roll_.below(3) == 0 ? 2 : 1);
    fill_operands(desc);
    fill_functions(desc);
    finish(desc);
    lf_plan* plan = nullptr;
    const lf_status status = build_plan(builder(), &desc, &plan);
    lf_plan_destroy(plan);
    return status;
  }

  void fill_bins(lf_histogram_desc& desc) {
    desc.bin_count = slot();
    desc.edges = maybe_iterator();
    if (desc.edges != nullptr && !roll_.rarely()) return;
    desc.level = type();
    desc.lower = slot();
    desc.upper = slot();
  }

  lf_status build(std::size_t algorithm) {
    const std::vector<const lf_iter*> inputs = iterator_list();
    const lf_segments cuts = segments();
    const auto cut = [&](lf_segmented_desc& desc) { desc.segments = roll_.rarely() ? nullptr : &cuts; };
    switch (algorithm) {
      case 0:
        return try_build(lf_scan_build, [&](auto& desc) { desc.total = maybe_iterator(); });
      case 1:
        return try_build(lf_reduce_build);
      case 2:
        return try_build(lf_transform_build, [&](auto& desc) {
          desc.in = roll_.rarely() ? nullptr : inputs.data();
          desc.in_count = inputs.size();
        });
      case 3:
        return try_build(lf_for_each_build);
      case 4:
        return try_build(lf_segmented_scan_build, cut);
      case 5:
        return try_build(lf_segmented_reduce_build, cut);
      case 6:
        return try_build(lf_scan_by_key_build);
      case 7:
        return try_build(lf_reduce_by_key_build);
      case 8:
        return try_build(lf_run_length_encode_build, [&](auto& desc) { desc.out_lengths = iterator(); });
      case 9:
        return roll_.below(2) == 0 ? try_build(lf_select_build) : try_build(lf_partition_build);
      case 10:
        return try_build(lf_three_way_partition_build, [&](auto& desc) {
          for (const lf_iter** output : {&desc.out_first, &desc.out_second, &desc.out_counts})
            *output = iterator();
          desc.is_first = op();
          desc.is_second = op();
        });
      case 11:
        return try_build(lf_unique_build);
      case 12:
        return try_build(lf_unique_by_key_build);
      case 13:
        return try_build(lf_histogram_build, [&](auto& desc) { fill_bins(desc); });
      case 14:
        return try_build(roll_.below(2) == 0 ? lf_lower_bound_build : lf_upper_bound_build, [&](auto& desc) {
          desc.sorted = iterator();
          desc.sorted_count = slot();
          desc.less = maybe_op();
        });
      case 15:
        return try_build(lf_merge_sort_build, [&](auto& desc) {
          desc.segments = roll_.below(2) == 0 ? nullptr : &cuts;
          desc.less = maybe_op();
        });
      case 16:
        return try_build(lf_radix_sort_build, [&](auto& desc) {
          if (roll_.below(2) == 0) return;
          if (!roll_.rarely()) desc.flags |= LF_SORT_BIT_RANGE;
          desc.begin_bit = slot();
          desc.end_bit = slot();
        });
      case 17:
        return try_build(lf_arg_sort_build, [&](auto& desc) { desc.less = maybe_op(); });
      default:
        return try_build(roll_.below(2) == 0 ? lf_arg_min_build : lf_arg_max_build,
                         [&](auto& desc) { desc.out_index = iterator(); });
    }
  }

  dice roll_;
  owned_builder owner_;
  std::vector<const lf_type*> types_;
  std::vector<const lf_op*> ops_;
  std::vector<const lf_iter*> iterators_;
};

// With no compiler, a build that passes every check and generates its source ends as LF_UNAVAILABLE.
TEST(Fuzz, Descriptions) {
  const scoped_variable no_compiler("LANEFOLD_CXX", "/nonexistent/c++");
  std::array<std::map<lf_status, int>, description_fuzzer::algorithm_count> outcomes;
  for (const unsigned seed : seeds(300)) {
    description_fuzzer fuzzer(seed);
    for (std::size_t step = 0; step < 100; ++step) {
      const std::size_t algorithm = (seed + step) % outcomes.size();
      const lf_status status = fuzzer.step(algorithm);
      ASSERT_NE(status, LF_INTERNAL) << "seed " << seed << ": " << lf_last_error();
      ++outcomes[algorithm][status];
    }
  }
  for (std::size_t algorithm = 0; algorithm < outcomes.size(); ++algorithm) {
    for (const lf_status status : {LF_INVALID, LF_UNSUPPORTED, LF_UNAVAILABLE}) {
      EXPECT_GT(outcomes[algorithm][status], 0) << "algorithm " << algorithm << ", status " << status;
    }
  }
}

}  // namespace
}  // namespace lanefold::test
