// The collectives in op source: that of a team can call them, and no other.
#include <cstdint>
#include <numeric>
#include <tuple>

#include "c_api/support/c_handles.hpp"
#include "support/team_oracle.hpp"
#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

// The cases are those of team_call.
jit::op chosen_collective() {
  return jit::make_op<int32_t>("chosen", R"(
    #include <lanefold/collectives.hpp>
    namespace lf = lanefold;

    int chosen(int item, int call) {
      __shared__ lf::fold_memory<int> for_folds;
      __shared__ lf::sort_memory<int, 96, 1> of_block;
      __shared__ lf::warp_sort_memory<int, 1> of_warps[3];
      int keys[] = {item};
      switch (call) {
        case 0: return lf::warp_exclusive_scan(item, lf::plus{}, 7).prefix;
        case 1: return lf::warp_reduce(item);
        case 2: lf::warp_sort(of_warps[lf::team_rank() / 32], keys); break;
        case 3: lf::warp_merge(of_warps[threadIdx.x / 32], keys, 13); break;
        case 4: return lf::block_exclusive_scan(for_folds, item, lf::plus{}, 7).prefix;
        case 5: return lf::block_reduce(for_folds, item);
        case 6: lf::block_sort(of_block, keys); break;
        case 7: lf::block_merge(of_block, keys, 13); break;
      }
      return keys[0];
    })");
}

jit::op warp_sum() {
  return jit::make_op<int32_t>("[](int x) { return lanefold::warp_reduce(x); }",
                               "#include <lanefold/collectives.hpp>");
}

// It reads its items through indices.
class team_plan {
 public:
  explicit team_plan(const jit::target& where)
      : plan_(jit::build_team_transform(where, {jit::permutation_iterator(in_, indices_), call_}, out_, size_,
                                        chosen_collective())) {}

  ints operator()(team_call call, const ints& items, const ints& indices, int size = tested_team_size) const {
    const auto in = BackendTest::upload(items);
    const auto places = BackendTest::upload(indices);
    const auto out = BackendTest::blank<int32_t>(std::ssize(indices));
    plan_.compute(std::ssize(indices),
                  {in_.bind(in), indices_.bind(places), call_.bind(static_cast<int32_t>(call)),
                   out_.bind(out), size_.bind(size)},
                  {.wait = true});
    return out.read();
  }

 private:
  jit::buffer<int32_t> in_, indices_;
  jit::value<int32_t> call_;
  jit::buffer<int32_t> out_;
  jit::size size_;
  jit::plan plan_;
};

ints first_indices(int count) {
  ints indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

LANEFOLD_SUITE_ON(TeamsInSource, jit::backend::cuda, jit::backend::simulator);

TEST_P(TeamsInSource, CallEveryCollective) {
  const team_plan plan(target());
  for (int number = 0; number < team_call_count; ++number) {
    const auto call = static_cast<team_call>(number);
    const team_case given = make_team_case(call, 5);
    EXPECT_EQ(plan(call, given.items, first_indices(5 * tested_team_size)), given.expected)
        << "call " << number;
  }
}

TEST_P(TeamsInSource, ComeToTheirEndAfterAFault) {
  const team_plan plan(target());
  const ints items(192, 1);
  ints indices = first_indices(192);
  EXPECT_TRUE(throws([&] { plan(team_call::block_sort, items, indices, 64); }, error_code::invalid,
                     {"as large as its memory states"}));
  EXPECT_TRUE(throws([&] { plan(team_call::block_sort, items, indices, 128); }, error_code::invalid,
                     {"192 items do not make whole teams of 128"}));
  indices[40] = 192;
  EXPECT_TRUE(
      throws([&] { plan(team_call::block_sort, items, indices); }, error_code::invalid, {"index 192"}));
  EXPECT_EQ(plan(team_call::block_reduce, items, first_indices(192)), ints(192, tested_team_size));
}

TEST(TeamsInC, AreBuiltFromStructs) {
  const owned_builder owner = make_builder(LF_BACKEND_SIMULATOR);
  lf_builder* const builder = owner.get();
  auto source = sized<lf_op_desc>();
  source.entry = "[](int x) { return x + lanefold::team_rank(); }";
  source.source = "#include <lanefold/collectives.hpp>";
  source.result = lf_type_scalar(builder, LF_I32);
  const lf_iter* const items = lf_iter_buffer(builder, source.result, 0);
  const lf_op* const op = lf_op_create(builder, &source);

  lf_plan* made = nullptr;
  const lf_team_transform_desc transform{sizeof transform, 0, &items, 1, items, op, 1, 0};
  ASSERT_EQ(lf_team_transform_build(builder, &transform, &made), LF_OK) << lf_last_error();
  ints numbers(64);
  const std::int64_t size = 64;
  const lf_arg args[] = {{numbers.data(), 64 * sizeof(int32_t)}, {&size, sizeof size}};
  auto call = sized<lf_call>();
  call.count = 64;
  call.args = args;
  call.arg_count = 2;
  EXPECT_EQ(lf_plan_compute(made, &call), LF_OK) << lf_last_error();
  EXPECT_EQ(numbers, first_indices(64));
  lf_plan_destroy(made);

  const lf_team_for_each_desc for_each{sizeof for_each, 0, items, op, 1, 0};
  ASSERT_EQ(lf_team_for_each_build(builder, &for_each, &made), LF_OK) << lf_last_error();
  EXPECT_EQ(lf_plan_compute(made, &call), LF_OK) << lf_last_error();
  lf_plan_destroy(made);
}

constexpr const char* advice = "only in team_transform or team_for_each";

TEST_F(NvrtcTest, GivesCollectivesToTeamsAlone) {
  const jit::buffer<int32_t> items;
  std::ignore =
      jit::build_team_transform(where, {items, jit::value<int32_t>()}, items, {}, chosen_collective());
  EXPECT_TRUE(throws(building(where, warp_sum()), error_code::compile_failed, {advice}));
}

TEST(LoneOps, CannotCallCollectivesOnTheCpu) {
  const jit::op block_sum = jit::make_op<int32_t>("sum", R"(
    #include <lanefold/collectives.hpp>

    int sum(int x) {
      __shared__ lanefold::fold_memory<int> memory;
      return lanefold::block_reduce(memory, x);
    })");
  EXPECT_TRUE(throws(building({jit::backend::host}, warp_sum()), error_code::compile_failed, {advice}));
  EXPECT_TRUE(throws(building({jit::backend::simulator}, block_sum), error_code::compile_failed, {advice}));
}

TEST(TeamDescriptions, AreRefusedWhereNoTeamWouldCallTheOp) {
  const jit::buffer<int32_t> items;
  const auto building_teams = [&](jit::backend backend, const jit::iterator& in, const jit::op& function) {
    return [=] { std::ignore = jit::build_team_for_each({backend}, in, {}, function); };
  };
  EXPECT_TRUE(throws(building_teams(jit::backend::host, items, warp_sum()), error_code::unsupported,
                     {"the host back end has no teams"}));
  EXPECT_TRUE(throws(building_teams(jit::backend::simulator, items, jit::negate{}), error_code::invalid,
                     {"built-in op"}));
  EXPECT_TRUE(
      throws(building_teams(jit::backend::simulator, jit::transform_iterator(items, warp_sum()), warp_sum()),
             error_code::invalid, {"an iterator's op cannot call warp_reduce"}));
}

}  // namespace
}  // namespace lanefold::test
