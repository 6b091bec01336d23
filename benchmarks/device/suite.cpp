// Times every workload, size and contender with CUDA events, and checks each result against CUB's.
#include <cstdint>
#include <stdexcept>

#include "device/arena.hpp"
#include "device/contenders.hpp"
#include "device/cuda_status.hpp"
#include "device/sweep.hpp"
#include "suites.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using std::int64_t;

constexpr int64_t gib = int64_t{1} << 30;

struct size {
  std::string name;
  int64_t count;
};

struct contender {
  std::string name;
  runners by_workload;
};

std::vector<size> sizes_of(const workload& job) {
  std::vector<size> sizes;
  for (const int power : {10, 14, 17, 20, 24})
    sizes.push_back({"2^" + std::to_string(power), int64_t{1} << power});
  sizes.push_back({"1GiB", gib / job.item_bytes});
  if (job.runs_at_10_gib()) sizes.push_back({"10GiB", 10 * gib / job.item_bytes});
  // CUB's transform of bytes is far slower on large inputs if its first call was a small one.
  std::ranges::reverse(sizes);
  return sizes;
}

class stopwatch {
 public:
  stopwatch() {
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
  }
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;
  ~stopwatch() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  // Per call, of `calls` in a row. One more goes ahead, so that the GPU does not wait for the first.
  [[nodiscard]] double seconds(int calls, const std::function<void()>& enqueue) const {
    enqueue();
    check(cudaEventRecord(start_));
    for (int call = 0; call < calls; ++call) enqueue();
    check(cudaEventRecord(stop_));
    check(cudaEventSynchronize(stop_));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds / 1e3 / calls;
  }

 private:
  cudaEvent_t start_{};
  cudaEvent_t stop_{};
};

double time_on_device(int64_t bytes_moved, const std::function<void()>& enqueue) {
  const auto calls = static_cast<int>(std::clamp<int64_t>(gib / bytes_moved, 1, 200));
  const stopwatch watch;
  return median_of(bytes_moved > 8 * gib ? 5 : 11, [&] { return watch.seconds(calls, enqueue); });
}

double record_rate(benchmark::UserCounters& counters, int64_t bytes_moved, double seconds) {
  counters["GB/s"] = static_cast<double>(bytes_moved) / seconds / 1e9;
  return seconds;
}

void add_run(const workload& job, const size& run, const std::string& name, const runner& contend,
             const runner& reference) {
  add_benchmark(job.name + "/" + run.name + "/" + name, [=](benchmark::UserCounters& counters) {
    const operands on = prepare(job, run.count);
    reference(on);
    keep_as_expected(job, on);
    const int64_t bytes_moved = run.count * job.bytes_moved;
    const double seconds = time_on_device(bytes_moved, [&] { contend(on); });
    if (const int64_t wrong = count_wrong_words(job, on); wrong != 0) {
      throw std::runtime_error(std::to_string(wrong) + " words differ from CUB's result");
    }
    return record_rate(counters, bytes_moved, seconds);
  });
}

void add_copies() {
  static const workload copy{"copy/i32", 4, 8, random_data::bytes, 4};
  std::vector<size> sizes = sizes_of(copy);
  sizes.push_back({"10GiB", 10 * gib / copy.item_bytes});
  const runner copy_bytes = [](const operands& on) {
    check(cudaMemcpyAsync(on.out_bytes, on.x_bytes, on.count * copy.item_bytes, cudaMemcpyDeviceToDevice));
  };
  for (const size& run : sizes) add_run(copy, run, "cudaMemcpyAsync", copy_bytes, copy_bytes);
}

cudaDeviceProp current_device() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device));
  check(cudaGetDeviceProperties(&properties, device));
  return properties;
}

}  // namespace

void add_device_suite(const std::vector<std::string>& sweeps) {
  const cudaDeviceProp device = current_device();
  benchmark::AddCustomContext("gpu", device.name);
  benchmark::AddCustomContext("cub", cub_version());

  runners cub = cub_scan_runners();
  cub.merge(cub_reduce_runners());
  cub.merge(cub_transform_runners());
  std::vector<contender> contenders = {{"templates", template_runners()},
                                       {"c_abi", c_abi_runners()},
                                       {"CUB", cub},
                                       {"Thrust", thrust_runners()}};

  if (!sweeps.empty()) {
    std::vector<tuning_variant> variants = {
        {"tuned", lanefold::detail::tuning_for(device.major * 10 + device.minor)}};
    for (const std::string& sweep : sweeps) variants = vary(variants, sweep);
    for (const tuning_variant& variant : variants)
      contenders.push_back({variant.name, template_runners(variant.values)});
  }

  add_copies();
  for (const workload& job : workloads()) {
    for (const size& run : sizes_of(job)) {
      for (const auto& [name, by_workload] : contenders) {
        if (by_workload.contains(job.name))
          add_run(job, run, name, by_workload.at(job.name), cub.at(job.name));
      }
    }
  }
}

}  // namespace bench
