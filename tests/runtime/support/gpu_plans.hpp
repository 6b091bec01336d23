// The fixture of the tests that need a real driver.
#pragma once

#include <string>

#include <gtest/gtest.h>

#include <lanefold/jit.hpp>

#include "runtime/support/gpu_calls.hpp"

namespace lanefold::test {

class GpuPlans : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status != cudaSuccess) GTEST_SKIP() << "no GPU: " << cudaGetErrorString(status);
    must(cudaSetDevice(0));
  }

  [[nodiscard]] jit::plan adding(int amount) const {
    const std::string entry = "[](int x) { return x + " + std::to_string(amount) + "; }";
    return jit::build_transform({}, items, items, jit::make_op<int>(entry));
  }

  // It adds what its set-up wrote, which is 7.
  jit::plan adding_by_set_up() {
    const auto set_up = [this](const jit::loaded_module& module) {
      module.write("amount", 7);
      log += "up ";
    };
    const auto tear_down = [this](const jit::loaded_module& module) {
      log += "down ";
      module.write("amount", 0);
    };
    const char* source = R"(
      __device__ int amount;
      extern "C" __device__ int add(int x) { return x + amount; })";
    const jit::op add =
        jit::make_op({.entry = "add",
                      .source = R"(extern "C" __device__ int add(int);)",
                      .result = jit::type_of<int>(),
                      .code = {jit::code_from_source(source, {.set_up = set_up, .tear_down = tear_down})}});
    return jit::build_transform({}, items, items, add);
  }

  void run(const jit::plan& plan, const gpu_ints& array, cudaStream_t stream) const {
    plan.compute(gpu_ints::count, {items.bind(array.items())}, {.stream = stream});
  }

  // Scans by both routes, then adds 7.
  [[nodiscard]] bool all_are_right(const jit::plan& scan, const jit::plan& add, cudaStream_t stream) const {
    const gpu_ints array;
    array.write(gpu_ints::all(1), stream);
    scan_by_templates(array.items(), stream);
    if (array.read(stream) != gpu_ints::rising()) return false;
    array.write(gpu_ints::all(1), stream);
    run(scan, array, stream);
    if (array.read(stream) != gpu_ints::rising()) return false;
    array.write(gpu_ints::all(1), stream);
    run(add, array, stream);
    return array.read(stream) == gpu_ints::all(8);
  }

  jit::buffer<int> items;
  std::string log;
};

}  // namespace lanefold::test
