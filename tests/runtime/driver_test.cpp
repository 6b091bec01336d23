// The library against a driver that lacks what a Hopper card and CUDA 13 have.
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>

#include "c_api/support/checks.hpp"
#include "runtime/support/modest_driver.hpp"

namespace lanefold::test {
namespace {

using testing::HasSubstr;

class ModestDriver : public testing::Test {
 protected:
  ~ModestDriver() override {
    driver.device = driver_state::sm_120;
    driver.another_thread_captures = false;
    driver.blocking_stream_captures = false;
  }

  [[nodiscard]] jit::plan adding(int amount, std::vector<jit::linked_code> code = {}) const {
    const jit::op add = jit::make_op({.entry = "[](int x) { return x + " + std::to_string(amount) + "; }",
                                      .result = jit::type_of<int>(),
                                      .code = std::move(code)});
    return jit::build_transform(card, items, items, add);
  }

  // It notes its callbacks in `log`, and only they hold `token`.
  jit::plan with_callbacks(const std::shared_ptr<int>& token = nullptr) {
    const auto set_up = [this, token](const jit::loaded_module&) { log += "up "; };
    const auto tear_down = [this](const jit::loaded_module&) { log += "down "; };
    return adding(
        0, {jit::code_from_source("__device__ int unused;", {.set_up = set_up, .tear_down = tear_down})});
  }

  void run(const jit::plan& plan, void* stream = nullptr) {
    plan.compute(std::ssize(values), {items.bind(values)}, {.stream = stream});
  }

  // The libraries that stay beside a new one.
  int libraries_after_a_load() {
    run(adding(-1));
    return driver.libraries - 1;
  }

  driver_state& driver = modest_driver();
  jit::target card{.arch = "sm_120"};
  jit::buffer<int> items;
  std::vector<int> values = std::vector<int>(1 << 20);
  std::string log;
};

bool has_cuda_13_nvrtc() {
  const jit::buffer<int> items;
  return jit::build_reduce({.arch = "sm_120"}, items, items).ptx().find("release 12.") == std::string::npos;
}

TEST_F(ModestDriver, GetsTheNvrtcWhoseCodeItCanLoad) {
  if (!has_cuda_13_nvrtc()) GTEST_SKIP() << "the toolkit's NVRTC is not too new for CUDA 12";
  EXPECT_THAT(jit::query_tool(jit::tool::nvrtc).path, HasSubstr("modest_nvrtc"));
  EXPECT_THAT(jit::build_reduce({}, items, items).ptx(), HasSubstr(".target sm_75"));
}

TEST_F(ModestDriver, LeavesANamedArchitectureToTheNvrtcThatKnowsIt) {
  EXPECT_THAT(adding(1).ptx(), HasSubstr(".target sm_120"));
}

TEST(OnlyANewerNvrtc, IsRefusedForTheDeviceWithBothVersions) {
  if (!has_cuda_13_nvrtc()) GTEST_SKIP() << "the toolkit's NVRTC is not too new for CUDA 12";
  const jit::buffer<int> items;
  EXPECT_FALSE(jit::is_available(jit::backend::cuda));
  EXPECT_TRUE(throws([&] { std::ignore = jit::build_reduce({}, items, items); }, error_code::unavailable,
                     {"is too new for this driver", "CUDA 12.9"}));
}

TEST_F(ModestDriver, RefusesACardFromBeforeTuringAndNoOther) {
  const jit::plan portable = jit::build_reduce({.arch = "compute_75"}, items, items);
  const int launches = driver.launches;

  driver.device = driver_state::sm_72;
  EXPECT_FALSE(jit::is_available(jit::backend::cuda));
  EXPECT_TRUE(throws([&] { std::ignore = jit::build_reduce({}, items, items); }, error_code::unavailable,
                     {"GPU 2 is too old", "sm_72", "needs sm_75"}));
  EXPECT_TRUE(throws([&] { run(portable); }, error_code::unavailable, {"GPU 2 is too old"}));
  EXPECT_EQ(driver.launches, launches);

  driver.device = driver_state::sm_75;
  EXPECT_TRUE(jit::is_available(jit::backend::cuda));
  run(portable);
  EXPECT_GT(driver.launches, launches);
}

TEST_F(ModestDriver, HasSharedMemoryEnoughForHoppersPtx) {
  using largest = std::array<std::int32_t, 128>;
  const jit::buffer<largest> rows;
  const jit::op first = jit::make_op<largest>("[](auto left, auto) { return left; }");
  std::vector<largest> memory(1000);
  const int launches = driver.launches;
  jit::build_inclusive_scan({.arch = "compute_90"}, rows, rows, first).compute(1000, {rows.bind(memory)});
  EXPECT_EQ(driver.launches, launches + 1);
}

TEST_F(ModestDriver, GivesScratchWithoutPoolsWhileAnotherThreadCaptures) {
  const jit::plan sort = jit::build_merge_sort(card, items, items);
  const int allocations = driver.allocations;
  const int launches = driver.launches;
  driver.another_thread_captures = true;
  run(sort);
  EXPECT_GT(driver.launches, launches);
  EXPECT_EQ(driver.allocations, allocations);
  EXPECT_TRUE(throws([&] { run(sort, &driver.capturing_stream); }, error_code::unsupported,
                     {"no memory pools", "scratch"}));
}

TEST_F(ModestDriver, GivesANewContextNewScratchAndANewSetUp) {
  const jit::plan scan = jit::build_inclusive_scan(card, items, items);
  std::optional<jit::plan> plan = with_callbacks();
  run(scan);
  run(*plan);
  const int allocations = driver.allocations;

  ++driver.context_id;
  for (int repeat = 0; repeat < 2; ++repeat) {
    run(scan);
    run(*plan);
  }
  EXPECT_EQ(driver.allocations, allocations + 1);
  plan.reset();
  EXPECT_EQ(log, "up up down down ");
}

TEST_F(ModestDriver, SetsUpAModuleWhileABlockingStreamIsCaptured) {
  const int before = libraries_after_a_load();
  card = {.count_allocations = true};
  driver.blocking_stream_captures = true;
  const jit::plan plan = adding(1);
  EXPECT_EQ(driver.libraries, before + 1);
}

TEST_F(ModestDriver, FitsACooperativeGridToAGreenContext) {
  const jit::plan plan = jit::build_kernel(card, {.entry = "[](int64_t) {}", .cooperative = true}, {});
  const jit::call_options green{.stream = &driver.green_stream};
  constexpr unsigned fit = driver_state::green_multiprocessors * driver_state::blocks_per_multiprocessor;
  EXPECT_EQ(plan.resident_blocks({.block = 32}, green.stream), fit);
  plan.launch({.grid = fit, .block = 32}, 1, {}, green);
  EXPECT_TRUE(throws([&] { plan.launch({.grid = fit + 1, .block = 32}, 1, {}, green); }, error_code::invalid,
                     {"16 fit"}));
  plan.launch({.grid = fit + 1, .block = 32}, 1, {});
}

TEST_F(ModestDriver, KeepsOnlyTheCodeThatAPlanOrGraphCanUse) {
  std::optional<jit::plan> kept = adding(1);
  run(*kept);
  run(adding(2));
  run(adding(3), &driver.capturing_stream);
  driver.another_thread_captures = true;
  EXPECT_EQ(libraries_after_a_load(), 2);
  driver.destroy_graphs();
  EXPECT_EQ(libraries_after_a_load(), 1);
  kept.reset();
  EXPECT_EQ(libraries_after_a_load(), 0);
}

TEST_F(ModestDriver, PutsOffATearDownUntilTheLastGraphHasGone) {
  auto token = std::make_shared<int>();
  const std::weak_ptr<int> held_by_callbacks = token;
  std::optional<jit::plan> plan = with_callbacks(token);
  token.reset();
  run(*plan);
  run(*plan, &driver.capturing_stream);
  plan.reset();
  EXPECT_EQ(libraries_after_a_load(), 1);
  EXPECT_EQ(log, "up ");
  EXPECT_FALSE(held_by_callbacks.expired());

  driver.destroy_graphs();
  EXPECT_EQ(libraries_after_a_load(), 0);
  EXPECT_EQ(log, "up down ");
  EXPECT_TRUE(held_by_callbacks.expired());
}

}  // namespace
}  // namespace lanefold::test
