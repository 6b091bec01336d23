// The same values give the same bits: on every run, at every address, with any number of threads.
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/interval.hpp"

// The linter cannot read GCC's omp.h.
extern "C" int omp_get_max_threads();
extern "C" void omp_set_num_threads(int count);

namespace lanefold::test {
namespace {

using std::int64_t;
using std::uint32_t;
using std::vector;

constexpr int64_t largest_count = (1 << 20) + 3;

// The bits of every running sum of random floats, and last those of their reduction.
vector<uint32_t> bits_of_sums(const jit::target& target, int64_t count, std::size_t in_offset,
                              std::size_t out_offset) {
  static const vector<float> values = [] {
    std::minstd_rand random(largest_count);
    std::normal_distribution<float> normal;
    return tabulate(largest_count, [&](int64_t) { return normal(random); });
  }();
  const jit::buffer<float> in;
  const jit::buffer<uint32_t> out(jit::type_of<float>());
  const auto items = BackendTest::upload(vector(values.begin(), values.begin() + count), in_offset);
  const auto sums = BackendTest::blank<uint32_t>(count + 1, out_offset);
  jit::build_inclusive_scan(target, in, out).compute(count, {in.bind(items), out.bind(sums)});
  jit::build_reduce(target, in, out).compute(count, {in.bind(items), out.bind(sums.data() + count, 1)});
  return sums.read();
}

LANEFOLD_BACKEND_SUITE(Reproducible);

TEST_P(Reproducible, OverRunsAddressesAndInterleavings) {
  const bool is_simulated = backend() == jit::backend::simulator;
  const int64_t count = is_simulated ? (1 << 14) + 3 : largest_count;
  const vector<uint32_t> first = bits_of_sums(target(), count, 0, 0);
  for (uint32_t run = 1; run < (is_simulated ? 20 : 100); ++run) {
    jit::target reseeded = target();
    reseeded.seed = is_simulated ? run : 0;
    ASSERT_TRUE(bits_of_sums(reseeded, count, run % 4, run / 4 % 4) == first) << "run " << run;
  }
}

#if defined(_OPENMP)

class HostThreads : public BackendTest {
 protected:
  void TearDown() override { omp_set_num_threads(usual_threads_); }

 private:
  int usual_threads_ = omp_get_max_threads();
};

INSTANTIATE_TEST_SUITE_P(, HostThreads, testing::Values(jit::backend::host), backend_name);

TEST_P(HostThreads, DoNotChangeTheBits) {
  omp_set_num_threads(1);
  const vector<uint32_t> first = bits_of_sums(target(), largest_count, 0, 0);
  for (const int threads : {2, 3, 7, 32}) {
    omp_set_num_threads(threads);
    EXPECT_TRUE(bits_of_sums(target(), largest_count, 0, 0) == first) << threads << " threads";
  }
}

TEST_P(HostThreads, MayOutnumberTheWork) {
  const jit::buffer<interval> in, out;
  const auto join = join_intervals();
  const jit::plan scan = jit::build_inclusive_scan(target(), in, out, join);
  const jit::plan reduce = jit::build_reduce(target(), in, out, join);
  for (const auto& [count, threads] : {std::pair{3, 8}, {9, 4}, {10'000, 128}, {300'000, 128}}) {
    omp_set_num_threads(threads);
    const auto items = upload(unit_intervals(count));
    const auto results = blank<interval>(count);
    std::int32_t violated = 0;
    scan.compute(count, {in.bind(items), out.bind(results), join.bind(&violated)});
    EXPECT_TRUE(same_items(results.read(), intervals_from_zero(count, 1)));
    reduce.compute(count, {in.bind(items), out.bind(results), join.bind(&violated)});
    EXPECT_EQ(results.front(), (interval{0, count}));
    EXPECT_EQ(violated, 0);
  }
}

#endif

}  // namespace
}  // namespace lanefold::test
