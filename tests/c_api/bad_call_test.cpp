// A bad compute call names its cause, writes nothing, and leaves the plan usable.
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/c_handles.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::vector;

// A call that is right until a test changes it: an exclusive sum with a value init and a total.
class BadCall : public BackendTest {
 protected:
  enum slot : std::uint8_t { input, output, init, total };

  void SetUp() override {
    BackendTest::SetUp();
    if (IsSkipped()) return;
    const jit::buffer<int32_t> in, out, whole;
    plan = std::make_unique<jit::plan>(
        jit::build_exclusive_scan(target(), in, out, jit::plus{}, jit::value<int32_t>(), {.total = whole}));
    items = std::make_unique<array<int32_t>>(upload(vector<int32_t>(count, 1)));
    sums = std::make_unique<array<int32_t>>(blank<int32_t>(count));
    sum = std::make_unique<array<int32_t>>(blank<int32_t>(1));
    restore_call();
  }

  void restore_call() {
    args = {{{items->data(), bytes},
             {sums->data(), bytes},
             {&seven, sizeof seven},
             {sum->data(), sizeof(int32_t)}}};
    call = sized<lf_call>();
    call.count = count;
    call.args = args.data();
    call.arg_count = args.size();
  }

  void expect_refusal(phrases wanted) {
    EXPECT_TRUE(is_refusal(lf_plan_compute(plan->get(), &call), LF_INVALID, wanted));
    EXPECT_TRUE(sums->is_untouched());
    EXPECT_TRUE(sum->is_untouched());
    restore_call();
  }

  void TearDown() override {
    if (!plan) return;
    ASSERT_EQ(lf_plan_compute(plan->get(), &call), LF_OK) << lf_last_error();
    EXPECT_EQ(sum->front(), count + 7);
  }

  static const void* plus_bytes(const void* address, std::size_t offset) {
    return static_cast<const char*>(address) + offset;
  }

  const int64_t count = several_tiles();
  const std::size_t bytes = count * sizeof(int32_t);
  const int32_t seven = 7;
  std::unique_ptr<jit::plan> plan;
  std::unique_ptr<array<int32_t>> items, sums, sum;
  std::array<lf_arg, 4> args{};
  lf_call call{};
};

INSTANTIATE_TEST_SUITE_P(, BadCall, all_backends(), backend_name);

TEST_P(BadCall, NegativeOrAbsurdCount) {
  call.count = -1;
  expect_refusal({"count", "-1"});
  call.count = std::numeric_limits<int64_t>::max();
  expect_refusal({"count"});
}

TEST_P(BadCall, ShortBuffer) {
  args[input].bytes -= sizeof(int32_t);
  expect_refusal({"input", std::to_string(count - 1)});
  args[output].bytes -= sizeof(int32_t);
  expect_refusal({"output", std::to_string(count - 1)});
  args[total].bytes = 0;
  expect_refusal({"total"});
}

TEST_P(BadCall, MisalignedBuffer) {
  for (const slot which : {input, output}) {
    call.count = 3;
    args[which] = {plus_bytes(args[which].data, 2), 3 * sizeof(int32_t)};
    expect_refusal({"slot " + std::to_string(which), "aligned"});
  }
}

TEST_P(BadCall, NullBufferOrValue) {
  for (const slot which : {input, output, init, total}) {
    args[which].data = nullptr;
    expect_refusal({"slot " + std::to_string(which), "null"});
  }
}

TEST_P(BadCall, MissingSlot) {
  call.arg_count = 3;
  expect_refusal({"slot 3"});
  call.args = nullptr;
  expect_refusal({"args", "null"});
}

TEST_P(BadCall, WrongSizedValue) {
  const int64_t wide = 7;
  args[init] = {&wide, sizeof wide};
  expect_refusal({"slot 2", "8", "4"});
  args[init].bytes = 2;
  expect_refusal({"slot 2", "2", "4"});
}

TEST_P(BadCall, OverlapThatIsNotExact) {
  call.count = count - 1;
  args[input] = {sums->data() + 1, bytes - sizeof(int32_t)};
  expect_refusal({"overlap"});

  call.count = count - 1;
  args[input] = {sums->data(), bytes};
  args[output] = {sums->data() + 1, bytes - sizeof(int32_t)};
  expect_refusal({"overlap"});
}

TEST_P(BadCall, TooLittleScratch) {
  if (backend() == jit::backend::host) GTEST_SKIP() << "the host needs no scratch";
  const std::size_t needed = plan->scratch_bytes(count);
  ASSERT_GT(needed, 0);
  const auto scratch = blank<std::byte>(static_cast<int64_t>(needed), 1);
  call.scratch = scratch.data();
  call.scratch_bytes = 1;
  expect_refusal({"scratch"});
  EXPECT_TRUE(scratch.is_untouched());
}

LANEFOLD_BACKEND_SUITE(BadValue);

TEST_P(BadValue, LengthOrStride) {
  const jit::buffer<int32_t> in, out;
  const jit::take_iterator head(in);
  const jit::strided_iterator sparse(head);
  const jit::plan reduce = jit::build_reduce(target(), sparse, out);
  const auto items = upload<int32_t>({1, 2, 3, 4, 5});
  const auto sum = blank<int32_t>(1);
  const auto call = [&](int64_t count, int64_t length, int64_t stride) -> std::function<void()> {
    return [&, count, length, stride] {
      reduce.compute(count, {in.bind(items), head.bind(length), sparse.bind(stride), out.bind(sum)});
    };
  };
  EXPECT_TRUE(throws(call(3, 4, 2), error_code::invalid, {"input"}));
  EXPECT_TRUE(throws(call(3, 6, 2), error_code::invalid, {"take"}));
  EXPECT_TRUE(throws(call(3, -1, 2), error_code::invalid, {"take"}));
  EXPECT_TRUE(throws(call(3, 5, 0), error_code::invalid, {"stride"}));
  EXPECT_TRUE(throws(call(3, 5, -1), error_code::invalid, {"stride"}));
  EXPECT_TRUE(throws(call(3, 5, INT64_MAX), error_code::invalid, {"input"}));
  EXPECT_TRUE(sum.is_untouched());
  call(0, 5, 2)();
  EXPECT_EQ(sum.front(), 0);
  call(3, 5, 2)();
  EXPECT_EQ(sum.front(), 9);
}

// No machine has the scratch for this many items, and a constant has no length that would refuse them first.
TEST_P(BadValue, CountWhoseScratchCannotBeHad) {
  if (backend() == jit::backend::host) GTEST_SKIP() << "the host needs no scratch";
  const jit::constant_iterator<int64_t> ones;
  const jit::buffer<int64_t> total;
  const jit::plan scan = jit::build_inclusive_scan(target(), ones, jit::discard_iterator<int64_t>(),
                                                   jit::plus{}, jit::no_init, {.total = total});
  const auto sum = blank<int64_t>(1);
  EXPECT_THROW(scan.compute(INT64_MAX, {ones.bind(1), total.bind(sum)}), error);
  EXPECT_TRUE(sum.is_untouched());
  scan.compute(several_tiles(), {ones.bind(1), total.bind(sum)});
  EXPECT_EQ(sum.front(), several_tiles());
}

}  // namespace
}  // namespace lanefold::test
