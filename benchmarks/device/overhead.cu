// What a call costs the calling thread, beside a bare launch of the same kind.
#include <lanefold/jit.hpp>

#include "device/arena.hpp"
#include "device/cuda_status.hpp"
#include "suites.hpp"
#include "timing.hpp"

namespace bench {
namespace {

namespace jit = lanefold::jit;

// Several tiles, so that scratch is needed too.
constexpr std::int64_t count = 1 << 14;

__global__ void do_nothing() {}

void launch_nothing() {
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = config.blockDim = dim3(1);
  config.attrs = &early_start;
  config.numAttrs = 1;
  check(cudaLaunchKernelEx(&config, do_nothing));
}

// Too few calls to fill the launch queue, so the host never waits for the GPU.
double host_seconds(const std::function<void()>& enqueue) {
  constexpr int calls = 100;
  return median_of(51, [&] {
    check(cudaDeviceSynchronize());
    return wall_seconds([&] {
             for (int call = 0; call < calls; ++call) enqueue();
           }) /
           calls;
  });
}

using plan_builder = std::function<jit::plan(const jit::iterator& in, const jit::iterator& out)>;

void add_call(const std::string& name, const plan_builder& build) {
  add_benchmark("call/" + name, [build](benchmark::UserCounters&) {
    const operands on = prepare({"call", 4, 8, random_data::bytes, 4}, count);
    const jit::buffer<const int> in;
    const jit::buffer<int> out;
    const jit::plan plan = build(in, out);
    return host_seconds(
        [&] { plan.compute(count, {in.bind(on.x<int>(), count), out.bind(on.out<int>(), count)}); });
  });
}

}  // namespace

void add_overhead_suite() {
  add_benchmark("call/empty_launch", [](benchmark::UserCounters&) { return host_seconds(launch_nothing); });
  add_call("scan", [](const auto& in, const auto& out) { return jit::build_inclusive_scan({}, in, out); });
  add_call("reduce", [](const auto& in, const auto& out) { return jit::build_reduce({}, in, out); });
  add_call("transform",
           [](const auto& in, const auto& out) { return jit::build_transform({}, in, out, jit::negate{}); });
}

}  // namespace bench
