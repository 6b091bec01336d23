// What NVRTC makes of the kernels. Building for a named architecture needs no GPU.
#include <cstdint>
#include <sstream>
#include <string>
#include <tuple>

#include "c_api/support/checks.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;

// How many instructions begin with `operation`, such as "ld.global", and move 16 bytes.
int count_packets(std::string_view ptx, std::string_view operation) {
  std::istringstream words{std::string(ptx)};
  int count = 0;
  for (std::string word; words >> word;) {
    const bool is_four_words = word.find(".v4.") != std::string::npos && word.ends_with("32");
    const bool is_two_doubles = word.find(".v2.") != std::string::npos && word.ends_with("64");
    if (word.starts_with(operation) && (is_four_words || is_two_doubles)) ++count;
  }
  return count;
}

void expect_packets_and_no_calls(const jit::plan& plan, int input_leaves, int output_leaves) {
  const std::string_view ptx = plan.ptx();
  EXPECT_GE(count_packets(ptx, "ld.global"), input_leaves);
  EXPECT_GE(count_packets(ptx, "st.global"), output_leaves);
  EXPECT_EQ(ptx.find(".func"), std::string_view::npos) << "something was not inlined";
  EXPECT_EQ(ptx.find(".local"), std::string_view::npos) << "something left the registers";
}

class Architecture : public testing::TestWithParam<std::string> {
 protected:
  jit::target where{.arch = GetParam()};
  jit::buffer<float> x, y, out, other_out;
  jit::op product =
      jit::make_op<float>("product",
                          "template <class Pair> float times(Pair p) { return p.value_0 * p.value_1; }\n"
                          "constexpr auto product = [](auto p) { return times(p); };");
  jit::op larger = jit::make_op<float>("larger", "float larger(float a, float b) { return a < b ? b : a; }");
};

INSTANTIATE_TEST_SUITE_P(, Architecture,
                         testing::Values("sm_75", "sm_80", "sm_90", "sm_100", "sm_120", "compute_75"),
                         [](const auto& test) { return test.param; });

TEST_P(Architecture, ScanKeepsPacketsThroughZipTransformAndReverse) {
  const jit::iterator in = jit::reverse_iterator(jit::transform_iterator(jit::zip_iterator(x, y), product));
  const jit::plan scan = jit::build_inclusive_scan(where, in, jit::reverse_iterator(out), larger);
  expect_packets_and_no_calls(scan, 2, 1);
  EXPECT_TRUE(mentions(scan.ptx(), {".target sm_" + GetParam().substr(GetParam().find('_') + 1)}));
}

TEST_P(Architecture, ReduceKeepsPacketsThroughZipAndTransform) {
  const jit::iterator in = jit::transform_iterator(jit::zip_iterator(x, y), product);
  expect_packets_and_no_calls(jit::build_reduce(where, in, out, larger), 2, 0);
}

TEST_P(Architecture, TransformKeepsPacketsThroughOutputZipAndTransform) {
  const jit::iterator in = jit::zip_iterator(jit::reverse_iterator(x), y);
  const jit::iterator results =
      jit::zip_iterator(jit::transform_output_iterator(out, jit::negate{}), jit::reverse_iterator(other_out));
  expect_packets_and_no_calls(jit::build_transform(where, in, results, jit::identity{}), 2, 2);
}

TEST(Ptx, AStrideHasNoPacketsToKeep) {
  const jit::buffer<float> in, out;
  const jit::plan plan =
      jit::build_transform({.arch = "sm_90"}, jit::strided_iterator(in), out, jit::identity{});
  EXPECT_EQ(count_packets(plan.ptx(), "ld.global"), 0);
}

TEST(Ptx, ALoadHintReachesThePackets) {
  const jit::buffer<int32_t> in, out;
  const jit::iterator streamed = jit::cache_modified_iterator(in, jit::load_hint::streaming);
  const jit::plan plan = jit::build_transform({.arch = "sm_90"}, streamed, out, jit::identity{});
  EXPECT_GE(count_packets(plan.ptx(), "ld.global.cs"), 1);
}

TEST(Ptx, AnUnknownArchitectureIsRefusedByName) {
  const jit::buffer<int32_t> items;
  const auto building_for = [&](const char* arch) {
    return [&items, arch] { std::ignore = jit::build_reduce({.arch = arch}, items, items); };
  };
  EXPECT_TRUE(throws(building_for("hopper"), error_code::invalid, {"hopper", "sm_90"}));
  EXPECT_TRUE(throws(building_for("sm_20"), error_code::unsupported, {"sm_20"}));
}

}  // namespace
}  // namespace lanefold::test
