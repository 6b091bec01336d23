// Random descriptions: any status will do, but never a crash or an internal error. It runs under
// AddressSanitizer and UndefinedBehaviorSanitizer, as does the library that it links.
#include <array>
#include <cstdint>
#include <map>
#include <string>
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

  // Returns the status of a build.
  lf_status step(const lf_algorithm_info& algorithm) {
    if (roll_.below(3) == 0) keep(types_, new_type());
    if (roll_.below(3) == 0) keep(ops_, new_op());
    keep(iterators_, new_iterator());
    const lf_status status = build(algorithm);
    if (roll_.below(8) == 0) build_from_structs();
    return status;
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
    switch (roll_.below(17)) {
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
        return (roll_.below(2) == 0 ? lf_iter_strided : lf_iter_shifted)(builder(), iterator(), slot());
      case 7:
        return lf_iter_transform(builder(), iterator(), op());
      case 8:
        if (roll_.below(2) == 0) return lf_iter_combine_output(builder(), iterator(), iterator(), op());
        return lf_iter_transform_output(builder(), iterator(), op());
      case 9:
        if (roll_.below(4) == 0) return lf_iter_distinct(builder(), iterator());
        return lf_iter_permutation(builder(), iterator(), iterator());
      case 10:
        return lf_iter_zip(builder(), nullptr, parts.data(), parts.size());
      case 11:
        return lf_iter_zip(builder(), type(), parts.data(), parts.size());
      case 12:
        return lf_iter_cache_modified(builder(), iterator(), roll_.small(4));
      case 13:
        return lf_iter_layout(builder(), iterator(), roll_.small(4), roll_.small(2), slot());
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

  // It takes the members from the signature, and now and then gives one a value of any kind.
  lf_member member_for(const lf_member_info& declared) {
    lf_member made{};
    made.name = declared.name;
    const std::uint32_t kind = roll_.below(200) == 0 ? roll_.below(8) : declared.kind;
    // The first is a plain buffer, without which an algorithm of many operands would hardly ever be built.
    if (kind <= LF_MEMBER_OUTPUT) made.iter = roll_.below(3) == 0 ? iterators_.front() : iterator();
    // Chance alone would hardly give a batched copy its two inputs of pointers.
    if (const std::string name = made.name; (name == "sources" || name == "destinations") && !roll_.rarely())
      made.iter = lf_iter_buffer(builder(), lf_type_pointer(builder(), type()), slot());
    if (kind == LF_MEMBER_OP) made.op = op();
    if (kind == LF_MEMBER_TYPE) made.type = type();
    if (kind == LF_MEMBER_SLOT) made.slot = slot();
    return made;
  }

  lf_status build(const lf_algorithm_info& algorithm) {
    std::vector<lf_member> members;
    const std::size_t odds_of_option = 2 + roll_.below(4);
    for (std::size_t index = 0; index < algorithm.member_count; ++index) {
      auto declared = sized<lf_member_info>();
      jit::check(lf_member_query(algorithm.name, index, &declared));
      const bool is_given =
          declared.is_required != 0 ? roll_.below(100) != 0 : roll_.below(odds_of_option) == 0;
      if (is_given) members.push_back(member_for(declared));
      if (declared.kind == LF_MEMBER_INPUTS || roll_.below(300) == 0) members.push_back(member_for(declared));
    }
    lf_plan* plan = nullptr;
    const lf_status status = lf_build(builder(), algorithm.name, members.data(), members.size(), &plan);
    lf_plan_destroy(plan);
    return status;
  }

  // The typed structs have a reader of their own. These have each kind of member between them.
  void build_from_structs() {
    const lf_segments cuts = segments();
    auto sort = roll_.versioned<lf_merge_sort_desc>(1);
    for (const lf_iter** operand : {&sort.keys, &sort.in, &sort.out_keys, &sort.out}) *operand = iterator();
    sort.segments = &cuts;
    sort.less = maybe_op();
    expect_no_internal_error(lf_merge_sort_build, sort);

    auto histogram = roll_.versioned<lf_histogram_desc>(2);
    for (const lf_iter** operand : {&histogram.in, &histogram.edges, &histogram.out})
      *operand = maybe_iterator();
    for (lf_slot* size : {&histogram.bin_count, &histogram.lower, &histogram.upper}) *size = slot();
    histogram.level = type();
    expect_no_internal_error(lf_histogram_build, histogram);

    const std::vector<const lf_iter*> inputs = iterator_list();
    auto transform = roll_.versioned<lf_transform_desc>(1);
    transform.in = roll_.rarely() ? nullptr : inputs.data();
    transform.in_count = inputs.size();
    transform.out = iterator();
    transform.op = op();
    expect_no_internal_error(lf_transform_build, transform);
  }

  template <class Desc>
  void expect_no_internal_error(build_function<Desc> build_plan, const Desc& desc) {
    lf_plan* plan = nullptr;
    EXPECT_NE(build_plan(builder(), &desc, &plan), LF_INTERNAL) << lf_last_error();
    lf_plan_destroy(plan);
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
  std::map<std::string, std::map<lf_status, int>> outcomes;
  for (const unsigned seed : seeds(300)) {
    description_fuzzer fuzzer(seed);
    for (std::size_t step = 0; step < 5 * lf_algorithm_count(); ++step) {
      auto algorithm = sized<lf_algorithm_info>();
      jit::check(lf_algorithm_query((seed + step) % lf_algorithm_count(), &algorithm));
      const lf_status status = fuzzer.step(algorithm);
      ASSERT_NE(status, LF_INTERNAL) << "seed " << seed << ": " << lf_last_error();
      ++outcomes[algorithm.name][status];
    }
  }
  EXPECT_EQ(outcomes.size(), lf_algorithm_count());
  for (auto& [algorithm, counts] : outcomes) {
    for (const lf_status status : {LF_INVALID, LF_UNSUPPORTED, LF_UNAVAILABLE}) {
      EXPECT_GT(counts[status], 0) << algorithm << ", status " << status;
    }
  }
}

}  // namespace
}  // namespace lanefold::test
