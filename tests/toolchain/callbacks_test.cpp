// The set-up and tear-down of linked code.
#include <array>
#include <atomic>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

using table = std::array<int32_t, 4>;
using events = std::vector<std::string>;

// Reads a table that only a set-up can fill, and leaves a trace for a tear-down to find.
jit::op look_up(jit::code_options options) {
  const char* source = R"(
    __device__ int table[4];
    __device__ int last_index;
    extern "C" __device__ int look_up(int index) {
      last_index = index;
      return table[index];
    })";
  return linked_op("look_up", {jit::code_from_source(source, std::move(options))});
}

jit::module_callback filling(table values) {
  return [values](const jit::loaded_module& module) { module.write("table", values); };
}

jit::module_callback noting(events& log, const char* event) {
  return [&log, event](const jit::loaded_module&) { log.emplace_back(event); };
}

LANEFOLD_BACKEND_SUITE(Callbacks);

TEST_P(Callbacks, GiveEachPlanATableOfItsOwnFromOneCompile) {
  const mapping first(target(), look_up({.set_up = filling({10, 11, 12, 13})}));
  const std::uint64_t compiles = jit::compile_count();
  const mapping second(target(), look_up({.set_up = filling({20, 21, 22, 23})}));
  EXPECT_EQ(jit::compile_count(), compiles);
  EXPECT_EQ(first({3, 0}), (ints{13, 10}));
  EXPECT_EQ(second({3, 0}), (ints{23, 20}));
}

TEST_P(Callbacks, RunOnceAndTearDownWaitsForTheLastCopyOfThePlan) {
  events log;
  const auto tear_down = [&](const jit::loaded_module& module) {
    log.push_back("down after " + std::to_string(module.read<int32_t>("last_index")));
  };
  std::optional<jit::plan> copy;
  {
    const mapping plan(target(), look_up({.set_up = noting(log, "up"), .tear_down = tear_down}));
    EXPECT_EQ(log, events{"up"});
    plan({1});
    plan({2});
    copy = plan.plan();
  }
  EXPECT_EQ(log, events{"up"});
  copy.reset();
  EXPECT_EQ(log, (events{"up", "down after 2"}));
}

TEST_P(Callbacks, NestAroundThoseOfNeededCodeEvenWhenOneFails) {
  events log;
  const jit::linked_code needed =
      jit::code_from_source("__device__ int unused;",
                            {.set_up = noting(log, "needed up"), .tear_down = noting(log, "needed down")});
  std::ignore = mapping(
      target(), look_up({.code = {needed}, .set_up = noting(log, "up"), .tear_down = noting(log, "down")}));
  EXPECT_EQ(log, (events{"needed up", "up", "down", "needed down"}));

  log.clear();
  const auto failing = [](const jit::loaded_module&) { throw std::domain_error("no table today"); };
  EXPECT_THROW(
      std::ignore =
          mapping(target(), look_up({.code = {needed}, .set_up = failing, .tear_down = noting(log, "down")})),
      std::domain_error);
  EXPECT_EQ(log, (events{"needed up", "needed down"}));
}

TEST_P(Callbacks, SeeTheSizeOfAVariableAndCannotOverrunIt) {
  bool has_run = false;
  const auto set_up = [&](const jit::loaded_module& module) {
    has_run = true;
    EXPECT_EQ(module.variable("table").size(), sizeof(table));
    EXPECT_EQ(module.native_handle() != nullptr, backend() == jit::backend::cuda);
    EXPECT_TRUE(
        throws([&] { module.write("table", std::array<int32_t, 5>{}); }, error_code::invalid, {"table"}));
    EXPECT_TRUE(throws([&] { module.write("chair", 1); }, error_code::invalid, {"chair"}));
  };
  std::ignore = mapping(target(), look_up({.set_up = set_up}));
  EXPECT_TRUE(has_run);
}

TEST_P(Callbacks, KeepAPlanFromBeingSaved) {
  const mapping plan(target(), look_up({.set_up = filling({})}));
  EXPECT_TRUE(throws([&] { std::ignore = plan.plan().save(); }, error_code::unsupported, {"callback"}));
}

using CallbacksWithNoDevice = NvrtcTest;

TEST_F(CallbacksWithNoDevice, DoNotRunInABuildForANamedArchitecture) {
  events log;
  std::ignore = mapping(where, look_up({.set_up = noting(log, "up"), .tear_down = noting(log, "down")}));
  EXPECT_EQ(log, events{});
}

LANEFOLD_SUITE_ON(LateCallbacks, jit::backend::cuda);

TEST_P(LateCallbacks, RunOnceInTheFirstComputeOfAPlanForANamedArchitecture) {
  std::atomic<int> set_ups = 0;
  const auto set_up = [&](const jit::loaded_module& module) {
    ++set_ups;
    module.write("table", table{5, 6, 7, 8});
  };
  const mapping plan({.arch = LANEFOLD_TEST_FIXTURE_ARCH}, look_up({.set_up = set_up}));
  EXPECT_EQ(set_ups, 0);

  std::array<std::thread, 8> racers;
  for (std::thread& racer : racers) racer = std::thread([&] { EXPECT_EQ(plan({1}), ints{6}); });
  for (std::thread& racer : racers) racer.join();
  EXPECT_EQ(plan({2}), ints{7});
  EXPECT_EQ(set_ups, 1);
}

}  // namespace
}  // namespace lanefold::test
