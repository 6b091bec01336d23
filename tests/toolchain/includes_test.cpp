// Where op source and linked source find their headers.
#include <cstdint>
#include <string>
#include <tuple>

#include "c_api/support/scoped_variable.hpp"
#include "toolchain/support/fixtures.hpp"
#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

LANEFOLD_SUITE_ON(IncludePaths, jit::backend::cuda, jit::backend::host);

TEST_P(IncludePaths, ComeFromOptionsAndThenFromTheEnvironment) {
  scratch_folder first, second, optional;
  first.write("tens.h", "constexpr int tens = 10;");
  second.write("tens.h", "constexpr int tens = 20;");
  second.write("ones.h", "constexpr int ones = 1;");
  optional.write("tens.h", "constexpr int tens = 30;");
  const jit::op add =
      jit::make_op<int32_t>("[](int x) { return x + tens + ones; }", "#include <tens.h>\n#include <ones.h>");
  EXPECT_TRUE(throws(building(target(), add), error_code::compile_failed, {"tens.h"}));

  const std::string folders = first.path().string() + ":" + second.path().string();
  const scoped_variable path("LANEFOLD_INCLUDE_PATH", folders.c_str());
  EXPECT_EQ(mapping(target(), add)({100}), ints{111});

  jit::target where = target();
  where.options = {"-I" + optional.path().string()};
  EXPECT_EQ(mapping(where, add)({100}), ints{131});
}

TEST_P(IncludePaths, ServeLinkedSourceWhoseHeadersMayChange) {
  scratch_folder folder;
  const scoped_variable path("LANEFOLD_INCLUDE_PATH", folder.path().c_str());
  const jit::op shift = linked_op(
      "shift", {jit::code_from_source(
                   "#include <step.h>\nextern \"C\" __device__ int shift(int x) { return x + step; }")});
  folder.write("step.h", "constexpr int step = 1;");
  EXPECT_EQ(mapping(target(), shift)({10}), ints{11});
  folder.write("step.h", "constexpr int step = 2;");
  EXPECT_EQ(mapping(target(), shift)({10}), ints{12});
}

jit::op popcount_from_libcudacxx() {
  return jit::make_op<int32_t>(
      "[](int x) { return cuda::std::popcount(static_cast<cuda::std::uint32_t>(x)); }",
      "#include <cuda/std/bit>\n#include <cuda/std/cstdint>");
}

jit::plan build_warp_sum_from_cub(const jit::target& where, const jit::iterator& out) {
  const char* source = R"(#include <cub/warp/warp_reduce.cuh>
    void sum_lanes(int64_t, int* out) {
      using reduction = cub::WarpReduce<int>;
      __shared__ reduction::TempStorage storage;
      const int sum = reduction(storage).Sum(static_cast<int>(threadIdx.x));
      if (threadIdx.x == 0) *out = sum;
    })";
  return jit::build_kernel(where, {.entry = "sum_lanes", .source = source}, {jit::output_parameter(out)});
}

using ToolkitHeaders = NvrtcTest;

TEST_F(ToolkitHeaders, LibcudacxxIsFoundUnaided) {
  EXPECT_TRUE(mentions(mapping(where, popcount_from_libcudacxx()).plan().ptx(), {"popc"}));
}

TEST_F(ToolkitHeaders, CubIsFoundUnaided) {
  EXPECT_TRUE(mentions(build_warp_sum_from_cub(where, jit::buffer<int32_t>()).ptx(), {"redux.sync"}));
}

TEST_F(ToolkitHeaders, CudasOwnHalfWorksBesideOurs) {
  const jit::op roots =
      jit::make_op<int32_t>("[](int x) { return int(hsqrt(__half(x))) + int(floor(lanefold::float16(x))); }",
                            "#include <cuda_fp16.h>");
  EXPECT_TRUE(mentions(mapping(where, roots).plan().ptx(), {"sqrt.approx"}));
}

LANEFOLD_SUITE_ON(RunningToolkitHeaders, jit::backend::cuda);

TEST_P(RunningToolkitHeaders, Libcudacxx) {
  EXPECT_EQ(mapping(target(), popcount_from_libcudacxx())({0, 7, -1}), (ints{0, 3, 32}));
}

TEST_P(RunningToolkitHeaders, Cub) {
  const jit::buffer<int32_t> out;
  const auto sum = blank<int32_t>(1);
  build_warp_sum_from_cub(target(), out).launch({.block = 32}, 1, {out.bind(sum)});
  EXPECT_EQ(sum.front(), 496);
}

}  // namespace
}  // namespace lanefold::test
