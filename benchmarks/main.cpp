// lanefold_bench [--quick] [--sweep=field=value,value,...]... [Google Benchmark's flags]
#include <iostream>
#include <string_view>

#include "suites.hpp"
#include "timing.hpp"

namespace {

constexpr const char* quick_filter =
    "^(copy/i32|scan/i32|reduce/i32|transform/f32|segmented_scan/length_32|"
    "select/half_of_i32|histogram/u8_256_bins)/1GiB/";

void add_suites([[maybe_unused]] const std::vector<std::string>& sweeps) {
#if defined(LANEFOLD_BENCH_HAS_CUDA)
  try {
    bench::add_device_suite(sweeps);
    bench::add_overhead_suite();
  } catch (const std::runtime_error& failure) {
    std::cerr << "Skipping the GPU benchmarks: " << failure.what() << '\n';
  }
  bench::add_build_suite();
#endif
  bench::add_host_suite();
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  constexpr std::string_view sweep_flag = "--sweep=";
  std::vector<std::string> sweeps;
  for (const std::string_view argument : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (argument == "--quick") {
      benchmark::SetBenchmarkFilter(quick_filter);
    } else if (argument.starts_with(sweep_flag)) {
      sweeps.emplace_back(argument.substr(sweep_flag.size()));
    } else {
      throw std::invalid_argument("unknown argument " + std::string(argument));
    }
  }

  add_suites(sweeps);
  const std::size_t run = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return run > 0 && bench::failed_benchmarks == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << "lanefold_bench: " << failure.what() << '\n';
  return 2;
}
