// What NVRTC makes of the kernels. Building for a named architecture needs no GPU.
#include <array>
#include <cstdint>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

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

// The algorithms beyond scan, reduce and transform, with how many buffers each reads and writes in packets.
struct kernel_case {
  const char* name;
  jit::plan (*build)(const jit::target&);
  int input_leaves;
  int output_leaves;
};

std::vector<kernel_case> kernel_cases() {
  static const jit::buffer<int32_t> in, keys, out, out_keys, rest, counts;
  static const jit::size size;
  static const jit::value<int32_t> lower, upper;
  static const jit::op is_odd = jit::make_op<bool>("[](int x) { return x & 1; }");
  using where = const jit::target&;
  return {
      {"scan by offsets",
       [](where on) {
         return jit::build_segmented_inclusive_scan(on, in, jit::offset_segments(keys, size), out);
       },
       1, 1},
      {"scan of rows",
       [](where on) {
         return jit::build_segmented_exclusive_scan(on, jit::reverse_iterator(in), jit::fixed_segments(size),
                                                    out, jit::plus{}, lower);
       },
       1, 1},
      {"reduce of ranges",
       [](where on) {
         return jit::build_segmented_reduce(on, in, jit::range_segments(keys, rest, size), out);
       },
       0, 0},
      {"scan of columns",
       [](where on) {
         return jit::build_segmented_inclusive_scan(on, in, jit::column_segments(size, size), out);
       },
       0, 0},
      {"reduce by key",
       [](where on) { return jit::build_reduce_by_key(on, keys, in, out_keys, out, counts); }, 2, 0},
      {"select",
       [](where on) { return jit::build_select(on, in, out, counts, is_odd, {.future_count = keys}); }, 1, 0},
      {"unique by key",
       [](where on) { return jit::build_unique_by_key(on, keys, in, out_keys, out, counts); }, 2, 0},
      {"histogram",
       [](where on) { return jit::build_histogram(on, in, jit::even_bins(size, lower, upper), out); }, 1, 0},
      {"lower bound", [](where on) { return jit::build_lower_bound(on, keys, size, in, out); }, 0, 0},
      {"arg_min", [](where on) { return jit::build_arg_min(on, in, out, counts); }, 1, 0},
      {"for_each",
       [](where on) {
         return jit::build_for_each(
             on, in, jit::make_stateful_op<void, int32_t*>("[](int* seen, int x) { seen[x] = 1; }"));
       },
       1, 0},
  };
}

constexpr std::array architectures{"sm_75", "sm_80", "sm_90", "sm_100", "sm_120"};

void expect_packets(const kernel_case& kernel, const jit::target& where) {
  SCOPED_TRACE(std::string(kernel.name) + " for " + where.arch);
  const jit::plan plan = kernel.build(where);
  EXPECT_TRUE(mentions(plan.ptx(), {".target " + where.arch}));
  EXPECT_GE(count_packets(plan.ptx(), "ld.global"), kernel.input_leaves);
  EXPECT_GE(count_packets(plan.ptx(), "st.global"), kernel.output_leaves);
  EXPECT_EQ(plan.log(), "");
}

TEST(OneArchitecture, CompilesEachKernelWithItsPackets) {
  std::size_t turn = 0;
  for (const kernel_case& kernel : kernel_cases()) {
    expect_packets(kernel, {.arch = architectures.at(turn++ % architectures.size())});
  }
}

TEST(EveryArchitecture, CompilesEachKernelWithItsPacketsAndTheChecks) {
  const jit::buffer<int32_t> values, indices, offsets, out;
  const jit::iterator gathered = jit::permutation_iterator(values, indices);
  for (const char* arch : architectures) {
    for (const kernel_case& kernel : kernel_cases()) expect_packets(kernel, {.arch = arch});
    const jit::target checked{.arch = arch, .checked = true};
    EXPECT_EQ(jit::build_segmented_reduce(checked, gathered, jit::offset_segments(offsets, {}), out).log(),
              "");
    EXPECT_EQ(jit::build_histogram(checked, gathered, jit::bin_edges(offsets, {}), out).log(), "");
  }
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

TEST(Ptx, ALayoutMovesPacketsWithNoDivisionAndNothingToCheck) {
  const jit::buffer<float> in, out;
  const jit::plan plan = jit::build_transform({.arch = "sm_90"}, jit::layout_iterator<3>(in),
                                              jit::layout_iterator<2>(out), jit::identity{});
  expect_packets_and_no_calls(plan, 1, 1);
  for (const char* slow : {"div.", "rem.", "__assertfail"}) {
    EXPECT_EQ(plan.ptx().find(slow), std::string_view::npos) << slow;
  }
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
