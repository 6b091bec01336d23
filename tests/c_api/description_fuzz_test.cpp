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
  explicit description_fuzzer(unsigned seed) : roll_(seed), owner_(make_builder(LF_BACKEND_HOST + seed % 2)) {
    for (std::uint32_t scalar : {LF_I32, LF_U8, LF_F64}) keep(types_, lf_type_scalar(builder(), scalar));
    keep(ops_, lf_op_builtin(builder(), LF_PLUS));
    keep(iterators_, lf_iter_buffer(builder(), types_.front(), 0));
  }

  // Returns the status of a build.
  lf_status step() {
    if (roll_.below(3) == 0) keep(types_, new_type());
    if (roll_.below(3) == 0) keep(ops_, new_op());
    keep(iterators_, new_iterator());
    lf_plan* plan = nullptr;
    const lf_status status = build(&plan);
    lf_plan_destroy(plan);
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
    auto desc = roll_.versioned<lf_op_desc>(2);
    desc.entry = roll_.rarely() ? nullptr : entry.c_str();
    desc.source = roll_.rarely() ? nullptr : source.c_str();
    desc.result = type();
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

  template <class Desc>
  Desc fold(std::uint32_t flag_limit) {
    auto desc = roll_.versioned<Desc>(flag_limit);
    desc.in = iterator();
    desc.out = iterator();
    desc.op = op();
    desc.init = maybe_iterator();
    desc.accumulator = roll_.below(4) == 0 ? type() : nullptr;
    return desc;
  }

  lf_status build(lf_plan** plan) {
    if (roll_.below(3) == 0) {
      auto desc = fold<lf_scan_desc>(2);
      desc.total = maybe_iterator();
      return lf_scan_build(builder(), &desc, plan);
    }
    if (roll_.below(2) == 0) {
      const auto desc = fold<lf_reduce_desc>(1);
      return lf_reduce_build(builder(), &desc, plan);
    }
    const std::vector<const lf_iter*> inputs = iterator_list();
    auto desc = roll_.versioned<lf_transform_desc>(1);
    desc.in = roll_.rarely() ? nullptr : inputs.data();
    desc.in_count = inputs.size();
    desc.out = iterator();
    desc.op = op();
    return lf_transform_build(builder(), &desc, plan);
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
  std::map<lf_status, int> outcomes;
  for (const unsigned seed : seeds(300)) {
    description_fuzzer fuzzer(seed);
    for (int step = 0; step < 100; ++step) {
      const lf_status status = fuzzer.step();
      ASSERT_NE(status, LF_INTERNAL) << "seed " << seed << ": " << lf_last_error();
      ++outcomes[status];
    }
  }
  for (const lf_status status : {LF_INVALID, LF_UNSUPPORTED, LF_UNAVAILABLE})
    EXPECT_GT(outcomes[status], 0) << status;
}

}  // namespace
}  // namespace lanefold::test
