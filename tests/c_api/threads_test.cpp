// Threads that build and compute at once. It runs under ThreadSanitizer, as does the library that it links.
#include <cstdint>
#include <functional>
#include <latch>
#include <numeric>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "c_api/support/checks.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;

constexpr int thread_count = 8;
const jit::target host{jit::backend::host};
const jit::buffer<int32_t> items;

void run_at_once(const std::function<void(int thread)>& work) {
  std::latch ready(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      ready.arrive_and_wait();
      work(thread);
    });
  }
}

TEST(Threads, BuildingTheSamePlansCompileEachOnce) {
  const std::uint64_t before = jit::compile_count();
  run_at_once([](int thread) {
    const int amount = thread % 2;
    const jit::op add = jit::make_op<int32_t>("[](int x) { return x + " + std::to_string(amount) + "; }");
    for (int round = 0; round < 20; ++round) {
      std::vector values{thread};
      jit::build_transform(host, items, items, add).compute(1, {items.bind(values)});
      EXPECT_EQ(values.front(), thread + amount);
    }
  });
  EXPECT_EQ(jit::compile_count(), before + 2);
}

TEST(Threads, ShareOnePlanWhileOthersBuild) {
  const jit::value<int32_t> init;
  const jit::plan scan = jit::build_exclusive_scan(host, items, items, jit::plus{}, init);
  run_at_once([&](int thread) {
    for (int round = 0; round < 20; ++round) {
      if (thread == 0) {
        std::ignore = jit::build_reduce(host, items, items);
        continue;
      }
      std::vector<int32_t> values(5000 * thread + round, 1);
      std::vector<int32_t> expected(values.size());
      std::iota(expected.begin(), expected.end(), thread);
      scan.compute(std::ssize(values), {items.bind(values), init.bind(thread)});
      EXPECT_TRUE(values == expected);
    }
  });
}

TEST(Threads, EachGetTheirOwnFailure) {
  run_at_once([](int thread) {
    const std::string name = "missing_" + std::to_string(thread % 2);
    const auto build = [&] {
      std::ignore = jit::build_transform(host, items, items, jit::make_op<int32_t>(name));
    };
    EXPECT_TRUE(throws(build, error_code::compile_failed, {name}));
  });
}

}  // namespace
}  // namespace lanefold::test
