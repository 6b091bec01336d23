// What all benchmarks share: medians, and a way to fail.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <functional>
#include <string>
#include <vector>

namespace bench {

inline double median_of(int samples, const std::function<double()>& measure) {
  std::vector<double> values(samples);
  std::ranges::generate(values, measure);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline double wall_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Google Benchmark's exit status ignores errors.
inline int failed_benchmarks = 0;

// `measure` gives seconds, may set counters, and throws if a result is wrong.
using measurement = std::function<double(benchmark::UserCounters&)>;

inline void add_benchmark(const std::string& name, const measurement& measure) {
  const auto run = [measure](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      try {
        state.SetIterationTime(measure(state.counters));
      } catch (const std::exception& failure) {
        ++failed_benchmarks;
        state.SkipWithError(failure.what());
        break;
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace bench
