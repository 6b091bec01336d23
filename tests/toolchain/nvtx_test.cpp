// Compute calls as a profiler sees them.
#include <dlfcn.h>

#include <cstdlib>
#include <iostream>
#include <string>

#include "toolchain/support/fixtures.hpp"
#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

// NVTX looks for a tool once, so this needs a process that has not computed yet.
[[noreturn]] void compute_under_the_recorder() {
  const std::string recorder = fixture_path("nvtx_recorder.so");
  setenv("NVTX_INJECTION64_PATH", recorder.c_str(), 1);

  const jit::target where{jit::backend::simulator};
  const jit::buffer<int32_t> in, out;
  ints items{1, 2}, results{0, 0};
  const std::vector bindings{in.bind(items), out.bind(results)};
  const jit::plan scan = jit::build_inclusive_scan(where, in, out);
  scan.compute(2, bindings);
  jit::build_reduce(where, in, out).compute(2, bindings);
  jit::build_transform(where, in, out, jit::negate{}).compute(2, bindings);
  jit::build_kernel(where, {.entry = "[](auto...) {}"}, {}).launch({.block = 32}, 0, {});
  const bool was_refused = throws([&] { scan.compute(3, bindings); }, error_code::invalid, {});

  void* const recorded = dlsym(dlopen(recorder.c_str(), RTLD_NOW), "recorded_ranges");
  std::cerr << "ranges: " << reinterpret_cast<const char* (*)()>(recorded)() << '.';
  std::_Exit(was_refused ? EXIT_SUCCESS : EXIT_FAILURE);
}

TEST(Nvtx, EachComputeIsARangeThatEndsEvenWhenTheCallIsRefused) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(compute_under_the_recorder(), testing::ExitedWithCode(EXIT_SUCCESS),
              R"(ranges: lanefold:\[scan\]\[reduce\]\[transform\]\[kernel\](\[scan\])?\.)");
}

}  // namespace
}  // namespace lanefold::test
