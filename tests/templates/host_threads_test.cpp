// The host back end's results do not depend on its number of threads.
#include <gtest/gtest.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

class HostThreads : public backend_test {
 protected:
  void TearDown() override { omp_set_num_threads(usual_threads_); }

 private:
  int usual_threads_ = omp_get_max_threads();
};

TEST_F(HostThreads, IdleThreadsContributeNothing) {
  for (const int threads : {1, 4, 8, 128}) {
    omp_set_num_threads(threads);
    for (const std::int64_t count : {3L, 9L, 10'000L, many_tiles(sizeof(affine))}) {
      const std::vector maps = random_maps(count);
      expect_folds(maps, compose{}, serial_scan(maps, compose{}));
    }
  }
}

TEST_F(HostThreads, AnyNumberGivesTheSameBits) {
  const std::vector items = tabulate(many_tiles(sizeof(float)), [](std::int64_t index) {
    return 1 / static_cast<float>(scramble(index) % 1000 + 1);
  });
  const auto sums_with = [&](int threads) {
    omp_set_num_threads(threads);
    std::vector<float> sums(items.size() + 1);
    lanefold::inclusive_scan(backend(), items.data(), sums.data(), std::ssize(items));
    lanefold::reduce(backend(), items.data(), &sums.back(), std::ssize(items));
    return sums;
  };
  for (const int threads : {2, 3, 16}) EXPECT_TRUE(same_items(sums_with(threads), sums_with(1)));
}

TEST_F(HostThreads, ServeAForkedChildAndItsParent) {
  omp_set_num_threads(2);
  const auto counts_right = [] {
    int sum = 0;
    lanefold::reduce(backend(), constant_iterator(1), &sum, 1'000'000);
    return sum == 1'000'000;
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
  EXPECT_TRUE(counts_right());
}

}  // namespace
}  // namespace lanefold::test
