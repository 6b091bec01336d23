// The host back end beside oneTBB's scan and plain OpenMP loops, each checked against a serial loop.
#include <cstdint>
#include <lanefold/lanefold.hpp>
#include <numeric>
#include <random>
#include <stdexcept>

#if defined(LANEFOLD_BENCH_HAS_TBB)
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_scan.h>
#endif

#include "suites.hpp"
#include "timing.hpp"

namespace bench {
namespace {

namespace lf = lanefold;
using std::int64_t;

template <class T>
using implementation = void (*)(const T* in, T* out, int64_t count);

template <class T>
struct scans {
  static constexpr int arrays_moved = 2;

  static void serial(const T* in, T* out, int64_t count) { std::partial_sum(in, in + count, out); }
  static void ours(const T* in, T* out, int64_t count) {
    lf::inclusive_scan(lf::host_backend{}, in, out, count);
  }

#if defined(LANEFOLD_BENCH_HAS_TBB)
  static constexpr const char* peer_name = "oneTBB";

  static void peer(const T* in, T* out, int64_t count) {
    const auto scan_range = [=](const tbb::blocked_range<int64_t>& range, T sum, bool is_final) {
      if (!is_final) return std::accumulate(in + range.begin(), in + range.end(), sum);
      for (int64_t index = range.begin(); index < range.end(); ++index) out[index] = sum += in[index];
      return sum;
    };
    tbb::parallel_scan(tbb::blocked_range<int64_t>(0, count), T{}, scan_range, std::plus<>{});
  }
#endif
};

template <class T>
struct reduces {
  static constexpr int arrays_moved = 1;
  static constexpr const char* peer_name = "OpenMP";

  static void serial(const T* in, T* out, int64_t count) { *out = std::accumulate(in, in + count, T{}); }
  static void ours(const T* in, T* out, int64_t count) { lf::reduce(lf::host_backend{}, in, out, count); }

  static void peer(const T* in, T* out, int64_t count) {
    T sum{};
#pragma omp parallel for default(none) firstprivate(in, count) reduction(+ : sum)
    for (int64_t index = 0; index < count; ++index) sum += in[index];
    *out = sum;
  }
};

template <class T>
struct transforms {
  static constexpr int arrays_moved = 2;
  static constexpr const char* peer_name = "OpenMP";
  static constexpr auto increment = [](T x) { return x + 1; };

  static void serial(const T* in, T* out, int64_t count) { std::transform(in, in + count, out, increment); }
  static void ours(const T* in, T* out, int64_t count) {
    lf::transform(lf::host_backend{}, in, out, count, increment);
  }

  static void peer(const T* in, T* out, int64_t count) {
#pragma omp parallel for default(none) firstprivate(in, out, count)
    for (int64_t index = 0; index < count; ++index) out[index] = in[index] + 1;
  }
};

// Small integers, so that floats add up exactly in any bracketing.
template <class T>
std::vector<T> random_items(int64_t count) {
  std::minstd_rand generator;
  std::vector<T> items(count);
  std::ranges::generate(items, [&] { return static_cast<T>(static_cast<int>(generator() % 5) - 2); });
  return items;
}

template <class Algorithm, class T>
void add_run(const std::string& name, int64_t count, implementation<T> contend) {
  add_benchmark(name, [=](benchmark::UserCounters& counters) {
    const std::vector<T> in = random_items<T>(count);
    std::vector<T> expected(count);
    std::vector<T> out(count);
    Algorithm::serial(in.data(), expected.data(), count);

    const int64_t calls = std::max<int64_t>((1 << 22) / count, 1);
    const auto call_repeatedly = [&] {
      for (int64_t call = 0; call < calls; ++call) contend(in.data(), out.data(), count);
    };
    const double seconds =
        median_of(15, [&] { return wall_seconds(call_repeatedly); }) / static_cast<double>(calls);
    if (out != expected) throw std::runtime_error("the result differs from a serial loop's");
    counters["GB/s"] = static_cast<double>(count * Algorithm::arrays_moved * sizeof(T)) / seconds / 1e9;
    return seconds;
  });
}

template <template <class> class Algorithm, class T>
void add_workload(const std::string& workload) {
  using algorithm = Algorithm<T>;
  for (const int power : {10, 20, 26}) {
    const std::string prefix = "host/" + workload + "/2^" + std::to_string(power) + "/";
    add_run<algorithm, T>(prefix + "templates", int64_t{1} << power, algorithm::ours);
    if constexpr (requires { algorithm::peer_name; }) {
      add_run<algorithm, T>(prefix + algorithm::peer_name, int64_t{1} << power, algorithm::peer);
    }
  }
}

}  // namespace

void add_host_suite() {
  add_workload<scans, std::int32_t>("scan_i32");
  add_workload<scans, float>("scan_f32");
  add_workload<reduces, std::int32_t>("reduce_i32");
  add_workload<reduces, float>("reduce_f32");
  add_workload<transforms, float>("transform_f32");
}

}  // namespace bench
