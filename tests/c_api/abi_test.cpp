// The rules of the ABI itself: null handles, the last error, and structs of other versions.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <thread>
#include <type_traits>

#include "c_api/support/c_handles.hpp"
#include "c_api/support/checks.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;

class Abi : public testing::Test {
 protected:
  Abi() {
    call.count = 3;
    call.args = args.data();
    call.arg_count = args.size();
  }

  void TearDown() override {
    const owned_plan plan = build_scan(builder, describe_sum(builder));
    sums = {};
    ASSERT_EQ(lf_plan_compute(plan.get(), &call), LF_OK) << lf_last_error();
    EXPECT_EQ(sums, (std::array{1, 3, 6}));
  }

  template <class Desc>
  lf_status try_build(lf_status (*build)(lf_builder*, const Desc*, lf_plan**), const Desc* desc) {
    auto* plan = reinterpret_cast<lf_plan*>(this);
    const lf_status status = build(builder, desc, &plan);
    EXPECT_EQ(plan == nullptr, status != LF_OK);
    if (status == LF_OK) lf_plan_destroy(plan);
    return status;
  }

  // A constructor reports through the next build.
  lf_status status_of(const void* made) {
    const lf_status status = try_build(lf_scan_build, &sum);
    EXPECT_EQ(made == nullptr, status != LF_OK);
    return status;
  }

  owned_builder owner = make_builder(LF_BACKEND_HOST);
  lf_builder* builder = owner.get();
  const lf_type* i32 = lf_type_scalar(builder, LF_I32);
  lf_scan_desc sum = describe_sum(builder);
  std::array<int32_t, 3> items{1, 2, 3};
  std::array<int32_t, 3> sums{};
  std::array<lf_arg, 2> args{{{items.data(), sizeof items}, {sums.data(), sizeof sums}}};
  lf_call call = sized<lf_call>();
};

testing::AssertionResult refused_as_null(lf_status status) {
  return is_refusal(status, LF_INVALID, {"null"});
}

testing::AssertionResult refused_as_unknown(lf_status status) {
  return is_refusal(status, LF_UNSUPPORTED, {"unknown"});
}

TEST_F(Abi, ReportsTheProjectsVersion) { EXPECT_EQ(lf_version(), LANEFOLD_TEST_VERSION); }

TEST_F(Abi, RefusesNullWhereItNeedsAnObject) {
  lf_plan* unmade = nullptr;
  EXPECT_TRUE(refused_as_null(lf_builder_create(nullptr, nullptr)));
  EXPECT_TRUE(refused_as_null(lf_scan_build(nullptr, &sum, &unmade)));
  EXPECT_TRUE(refused_as_null(lf_scan_build(builder, &sum, nullptr)));
  EXPECT_TRUE(refused_as_null(try_build<lf_scan_desc>(lf_scan_build, nullptr)));
  EXPECT_TRUE(refused_as_null(try_build<lf_reduce_desc>(lf_reduce_build, nullptr)));
  EXPECT_TRUE(refused_as_null(try_build<lf_transform_desc>(lf_transform_build, nullptr)));

  const owned_plan plan = build_scan(builder, sum);
  std::size_t bytes = 0;
  const char* text = nullptr;
  EXPECT_TRUE(refused_as_null(lf_plan_compute(nullptr, &call)));
  EXPECT_TRUE(refused_as_null(lf_plan_compute(plan.get(), nullptr)));
  EXPECT_TRUE(refused_as_null(lf_plan_scratch_bytes(nullptr, &call, &bytes)));
  EXPECT_TRUE(refused_as_null(lf_plan_scratch_bytes(plan.get(), nullptr, &bytes)));
  EXPECT_TRUE(refused_as_null(lf_plan_scratch_bytes(plan.get(), &call, nullptr)));
  EXPECT_TRUE(refused_as_null(lf_plan_inspect(nullptr, LF_INSPECT_SOURCE, &text)));
  EXPECT_TRUE(refused_as_null(lf_plan_inspect(plan.get(), LF_INSPECT_SOURCE, nullptr)));
  EXPECT_TRUE(refused_as_null(lf_plan_backend(plan.get(), nullptr)));
  EXPECT_TRUE(refused_as_null(lf_tool_query(LF_TOOL_HOST_COMPILER, nullptr)));
  lf_plan_destroy(nullptr);
  lf_builder_destroy(nullptr);
}

TEST_F(Abi, RefusesNullInEveryConstructor) {
  EXPECT_EQ(lf_type_scalar(nullptr, LF_I32), nullptr);
  EXPECT_TRUE(mentions(lf_last_error(), {"builder", "null"}));
  EXPECT_TRUE(refused_as_null(status_of(lf_type_pointer(builder, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_type_array(builder, nullptr, 1))));
  EXPECT_TRUE(refused_as_null(status_of(lf_type_struct(builder, nullptr, 4, 4, nullptr, 0))));
  EXPECT_TRUE(refused_as_null(status_of(lf_type_struct(builder, "s", 4, 4, nullptr, 1))));
  EXPECT_TRUE(refused_as_null(status_of(lf_op_create(builder, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_buffer(builder, nullptr, 0))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_constant(builder, nullptr, 0))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_counting(builder, nullptr, 0))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_generate(builder, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_discard(builder, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_take(builder, nullptr, 0))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_reverse(builder, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_strided(builder, nullptr, 0))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_layout(builder, nullptr, 2, 0, 0))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_transform(builder, sum.in, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_transform_output(builder, nullptr, sum.op))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_permutation(builder, sum.in, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_distinct(builder, nullptr))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_zip(builder, nullptr, nullptr, 2))));
  EXPECT_TRUE(refused_as_null(status_of(lf_iter_cache_modified(builder, nullptr, LF_LOAD_NORMAL))));
}

TEST_F(Abi, ABuildReportsTheFirstFailureAndForgetsIt) {
  lf_scan_desc nested = sum;
  nested.init = lf_iter_constant(builder, lf_type_array(builder, i32, 0), 2);
  EXPECT_TRUE(is_refusal(try_build(lf_scan_build, &nested), LF_INVALID, {"array", "length"}));
  EXPECT_EQ(try_build(lf_scan_build, &sum), LF_OK);
}

TEST_F(Abi, RefusesAnotherBuildersHandles) {
  const owned_builder other = make_builder(LF_BACKEND_HOST);
  EXPECT_TRUE(is_refusal(status_of(lf_iter_buffer(builder, lf_type_scalar(other.get(), LF_I32), 0)),
                         LF_INVALID, {"this builder"}));
}

TEST_F(Abi, TheLastErrorBelongsToItsThreadAndSurvivesSuccess) {
  ASSERT_NE(lf_backend_check(99), LF_OK);
  const std::string mine = lf_last_error();
  std::thread([] {
    EXPECT_STREQ(lf_last_error(), "");
    EXPECT_NE(lf_plan_compute(nullptr, nullptr), LF_OK);
  }).join();
  EXPECT_EQ(lf_backend_check(LF_BACKEND_HOST), LF_OK);
  EXPECT_EQ(lf_last_error(), mine);
}

TEST_F(Abi, UnknownEnumeratorsAreUnsupported) {
  const char* text = nullptr;
  lf_tool_info tool{.size = sizeof tool, .version = 0, .path = nullptr};
  EXPECT_TRUE(refused_as_unknown(lf_backend_check(99)));
  EXPECT_TRUE(refused_as_unknown(lf_tool_query(99, &tool)));
  EXPECT_TRUE(refused_as_unknown(status_of(lf_type_scalar(builder, 99))));
  EXPECT_TRUE(refused_as_unknown(status_of(lf_op_builtin(builder, 99))));
  EXPECT_TRUE(refused_as_unknown(status_of(lf_iter_cache_modified(builder, sum.in, 99))));
  EXPECT_TRUE(refused_as_unknown(lf_plan_inspect(build_scan(builder, sum).get(), 99, &text)));
}

// `valid` must work as it is, with later members that are zero, and cut off after `shortest` bytes.
template <class Struct>
void expect_versioned(Struct valid, std::size_t shortest,
                      const std::function<lf_status(const Struct*)>& use) {
  struct {
    Struct known;
    std::array<std::uint8_t, 16> later;
  } newer{valid, {}};
  newer.known.size = sizeof newer;
  EXPECT_EQ(use(&newer.known), LF_OK) << lf_last_error();
  newer.later.back() = 1;
  EXPECT_TRUE(refused_as_unknown(use(&newer.known)));

  // What follows an older struct in memory is no part of it.
  Struct older = valid;
  older.size = shortest;
  std::memset(reinterpret_cast<std::byte*>(&older) + shortest, 0xEE, sizeof older - shortest);
  EXPECT_EQ(use(&older), LF_OK) << lf_last_error();

  Struct flagged = valid;
  flagged.flags |= 1U << 31;
  EXPECT_TRUE(refused_as_unknown(use(&flagged)));

  valid.size = 0;
  EXPECT_TRUE(is_refusal(use(&valid), LF_INVALID, {"size"}));
}

TEST_F(Abi, TargetsAndOpsOfOtherVersions) {
  auto target = sized<lf_target>();
  target.backend = LF_BACKEND_HOST;
  expect_versioned<lf_target>(target, offsetof(lf_target, arch), [](const lf_target* given) {
    lf_builder* made = nullptr;
    const lf_status status = lf_builder_create(given, &made);
    lf_builder_destroy(made);
    return status;
  });

  auto op = sized<lf_op_desc>();
  op.entry = "[](int x) { return x; }";
  op.result = i32;
  expect_versioned<lf_op_desc>(op, offsetof(lf_op_desc, state), [&](const lf_op_desc* given) {
    return status_of(lf_op_create(builder, given));
  });
  op.reserved = 1;
  EXPECT_TRUE(refused_as_unknown(status_of(lf_op_create(builder, &op))));
}

TEST_F(Abi, AlgorithmsAndCallsOfOtherVersions) {
  expect_versioned<lf_scan_desc>(sum, offsetof(lf_scan_desc, init),
                                 [&](const lf_scan_desc* given) { return try_build(lf_scan_build, given); });

  const lf_reduce_desc reduce{sizeof reduce, 0, sum.in, sum.out, sum.op, nullptr, nullptr, nullptr};
  expect_versioned<lf_reduce_desc>(reduce, offsetof(lf_reduce_desc, init), [&](const lf_reduce_desc* given) {
    return try_build(lf_reduce_build, given);
  });

  const lf_transform_desc transform{
      sizeof transform, 0, &sum.in, 1, sum.out, lf_op_builtin(builder, LF_IDENTITY), nullptr};
  expect_versioned<lf_transform_desc>(
      transform, offsetof(lf_transform_desc, future_count),
      [&](const lf_transform_desc* given) { return try_build(lf_transform_build, given); });

  const owned_plan plan = build_scan(builder, sum);
  expect_versioned<lf_call>(call, offsetof(lf_call, stream),
                            [&](const lf_call* given) { return lf_plan_compute(plan.get(), given); });
}

// Padding would hold bytes that a caller cannot be expected to zero, where a later member might go.
static_assert(std::has_unique_object_representations_v<lf_target>);
static_assert(std::has_unique_object_representations_v<lf_op_desc>);
static_assert(std::has_unique_object_representations_v<lf_scan_desc>);
static_assert(std::has_unique_object_representations_v<lf_reduce_desc>);
static_assert(std::has_unique_object_representations_v<lf_transform_desc>);
static_assert(std::has_unique_object_representations_v<lf_call>);

}  // namespace
}  // namespace lanefold::test
