// A long call on the CPU can be stopped, and its threads survive a fork.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

// Runs a plan whose one slot is `items`, and says to stop when it has been asked `patience` times.
lf_status compute_with_patience(const jit::plan& plan, std::vector<int>& items, int patience) {
  const lf_arg memory{items.data(), items.size() * sizeof(int)};
  lf_call call{};
  call.size = sizeof call;
  call.count = std::ssize(items);
  call.args = &memory;
  call.arg_count = 1;
  call.should_stop = [](void* left) { return --*static_cast<int*>(left) < 0 ? 1 : 0; };
  call.user_data = &patience;
  return lf_plan_compute(plan.get(), &call);
}

TEST(Interruption, EndsACallAndLeavesItsPlanUsable) {
  for (const jit::backend backend : {jit::backend::host, jit::backend::simulator}) {
    const jit::buffer<int> memory;
    const jit::plan plan = jit::build_inclusive_scan({backend}, memory, memory);
    std::vector items(60'000, 1);
    EXPECT_TRUE(is_refusal(compute_with_patience(plan, items, 1), LF_INTERRUPTED, {"interrupted"}));
    std::ranges::fill(items, 1);
    plan.compute(60'000, {memory.bind(items)});
    EXPECT_EQ(items.back(), 60'000);
  }
}

TEST(Interruption, LosesNoItemOfAHostSortInPlace) {
  const jit::buffer<int> memory;
  const jit::plan plan = jit::build_merge_sort({jit::backend::host}, memory, memory);
  std::vector<int> items(30'000);
  std::iota(items.rbegin(), items.rend(), 0);
  const std::vector<int> unsorted = items;
  int patience = 0;
  while (compute_with_patience(plan, items, patience++) == LF_INTERRUPTED) ASSERT_EQ(items, unsorted);
  EXPECT_GT(patience, 1);
  EXPECT_TRUE(std::ranges::is_sorted(items));
}

TEST(Fork, AChildCanUseTheHostAfterItsParent) {
  const jit::buffer<int> memory;
  const jit::plan plan = jit::build_inclusive_scan({jit::backend::host}, memory, memory);
  const auto counts_right = [&] {
    std::vector items(1'000'000, 1);
    plan.compute(1'000'000, {memory.bind(items)});
    return items.back() == 1'000'000;
  };
  ASSERT_TRUE(counts_right());
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(counts_right() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace lanefold::test
