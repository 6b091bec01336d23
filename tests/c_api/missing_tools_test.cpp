// A machine with no GPU, no NVRTC or no host compiler. These run in a process of their own, because the
// driver and NVRTC cannot be hidden once they are loaded.
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "c_api/support/checks.hpp"
#include "c_api/support/scoped_variable.hpp"

namespace lanefold::test {
namespace {

const jit::buffer<std::int32_t> items;

std::function<void()> building_for(const jit::target& where) {
  return [=] { std::ignore = jit::build_inclusive_scan(where, items, items); };
}

void expect_host_to_work() {
  std::vector values{1, 2, 3};
  jit::build_inclusive_scan({jit::backend::host}, items, items).compute(3, {items.bind(values)});
  EXPECT_EQ(values, (std::vector{1, 3, 6}));
}

TEST(Missing, HostCompiler) {
  {
    const scoped_variable hidden("LANEFOLD_CXX", "/nonexistent/c++");
    for (const jit::backend backend : {jit::backend::host, jit::backend::simulator}) {
      EXPECT_FALSE(jit::is_available(backend));
      EXPECT_TRUE(
          throws(building_for({backend}), error_code::unavailable, {"/nonexistent/c++", "LANEFOLD_CXX"}));
    }
    EXPECT_TRUE(throws([] { std::ignore = jit::query_tool(jit::tool::host_compiler); },
                       error_code::unavailable, {"/nonexistent/c++", "LANEFOLD_CXX"}));
  }
  expect_host_to_work();
}

TEST(Missing, Nvrtc) {
  for (const char* path : {"/nonexistent/libnvrtc.so", "libm.so.6"}) {
    const scoped_variable hidden("LANEFOLD_NVRTC", path);
    EXPECT_TRUE(
        throws(building_for({.arch = "sm_90"}), error_code::unavailable, {"NVRTC", "LANEFOLD_NVRTC"}));
    expect_host_to_work();
  }
}

TEST(Missing, NvrtcThatIsNewEnough) {
  const scoped_variable old("LANEFOLD_NVRTC", LANEFOLD_TEST_OLD_NVRTC);
  EXPECT_TRUE(throws(building_for({.arch = "sm_90"}), error_code::unavailable,
                     {"12.5 is too old", "12.6", "LANEFOLD_NVRTC"}));
  expect_host_to_work();
}

TEST(Missing, Gpu) {
  const scoped_variable hidden("CUDA_VISIBLE_DEVICES", "");
  EXPECT_FALSE(jit::is_available(jit::backend::cuda));
  EXPECT_TRUE(throws([] { jit::require(jit::backend::cuda); }, error_code::unavailable, {"GPU"}));
  EXPECT_TRUE(throws(building_for({jit::backend::cuda}), error_code::unavailable, {"GPU"}));
  expect_host_to_work();
}

}  // namespace
}  // namespace lanefold::test
