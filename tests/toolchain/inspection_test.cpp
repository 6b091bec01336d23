// What a plan shows of itself, and what tools are told about it.
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <regex>
#include <string>
#include <tuple>

#include "c_api/support/scoped_variable.hpp"
#include "toolchain/support/fixtures.hpp"
#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

jit::op op_adding(int number) {
  return jit::make_op<int32_t>("[](int x) { return x + " + std::to_string(number) + "; }");
}

jit::plan build_over_ints(const jit::target& where, const char* source) {
  return jit::build_kernel(where, {.entry = "kernel", .source = source},
                           {jit::output_parameter(jit::buffer<int32_t>())});
}

using Inspection = NvrtcTest;

TEST_F(Inspection, ShowsSourceAndPtxWhichLinkingNothingLeavesAlone) {
  const jit::plan plan = mapping(where, op_adding(70001)).plan();
  EXPECT_TRUE(mentions(plan.source(), {"x + 70001", "__global__"}));
  EXPECT_TRUE(mentions(plan.ptx(), {".entry", "70001"}));
  EXPECT_EQ(plan.linked_ptx(), plan.ptx());
}

TEST_F(Inspection, CountsRegistersSharedMemoryAndStack) {
  const jit::kernel_resources lean =
      build_over_ints(where, "void kernel(int64_t, int* out) { *out = 1; }").resources();
  EXPECT_GT(lean.registers, 0U);
  EXPECT_EQ(lean.shared_bytes + lean.local_bytes + lean.spill_store_bytes + lean.spill_load_bytes, 0U);

  const char* roomy = R"(
    void kernel(int64_t count, int* out) {
      __shared__ int shared[3000];
      volatile int local[100];
      local[count] = shared[threadIdx.x] = out[0];
      __syncthreads();
      out[1] = shared[count] + local[out[2]];
    })";
  const jit::kernel_resources used = build_over_ints(where, roomy).resources();
  EXPECT_EQ(used.shared_bytes, 12000U);
  EXPECT_EQ(used.local_bytes, 400U);
}

TEST_F(Inspection, CountsSpills) {
  // More values than any thread has registers, all loaded before the first is stored.
  const char* crowded = R"(
    void kernel(int64_t, volatile int* out) {
      int held[300];
      #pragma unroll
      for (int i = 0; i < 300; ++i) held[i] = out[i];
      #pragma unroll
      for (int i = 0; i < 300; ++i) out[i] = held[299 - i];
    })";
  const jit::kernel_resources used = build_over_ints(where, crowded).resources();
  EXPECT_GT(used.spill_store_bytes, 0U);
  EXPECT_GT(used.spill_load_bytes, 0U);
}

TEST_F(Inspection, HasNoMachineCodeToShowForAVirtualArchitecture) {
  const jit::plan plan = mapping({.arch = "compute_80"}, op_adding(1)).plan();
  EXPECT_TRUE(throws([&] { std::ignore = plan.resources(); }, error_code::invalid, {"machine code"}));
  EXPECT_TRUE(throws([&] { std::ignore = plan.sass(); }, error_code::invalid, {"machine code"}));
}

TEST_F(Inspection, SaysSoWhenNvdisasmIsMissingAndUsesOneThatIsNamed) {
  const jit::plan plan = mapping(where, op_adding(70002)).plan();
  scratch_folder folder;
  const std::filesystem::path tool = folder.path() / "disassembler";
  const scoped_variable named("LANEFOLD_NVDISASM", tool.c_str());
  EXPECT_TRUE(throws([&] { std::ignore = plan.sass(); }, error_code::unavailable, {"nvdisasm"}));

  // It prints the magic number of the file that it is given.
  folder.write("disassembler", "#!/bin/sh\nfor last; do :; done\nhead -c 4 \"$last\"\n");
  std::filesystem::permissions(tool, std::filesystem::perms::owner_all);
  EXPECT_TRUE(mentions(plan.sass(), {"ELF"}));
}

TEST(HostInspection, ShowsSourceOnly) {
  const jit::plan plan = mapping({jit::backend::host}, jit::negate{}).plan();
  EXPECT_TRUE(mentions(plan.source(), {"negate"}));
  EXPECT_TRUE(throws([&] { std::ignore = plan.linked_ptx(); }, error_code::invalid, {"PTX"}));
  EXPECT_TRUE(throws([&] { std::ignore = plan.sass(); }, error_code::invalid, {}));
  EXPECT_TRUE(throws([&] { std::ignore = plan.resources(); }, error_code::invalid, {}));
}

// Line 4 reads from an address that the item chooses.
jit::op peeking() {
  const char* source = R"(// A comment, which must not shift the lines.
    int peek(int x) {
      const auto* far_away = reinterpret_cast<const volatile int*>(uint64_t{4096} * x);
      return *far_away;
    })";
  return jit::make_op({.entry = "peek", .source = source, .result = int_type(), .name = "my_ops.cu"});
}

testing::AssertionResult locates(std::string_view ptx, const std::string& file, int line) {
  std::match_results<std::string_view::const_iterator> number;
  if (!std::regex_search(ptx.begin(), ptx.end(), number, std::regex(R"(\.file\s+(\d+) "[^"]*)" + file))) {
    return testing::AssertionFailure() << "the PTX does not name " << file;
  }
  return mentions(ptx, {".loc\t" + number.str(1) + " " + std::to_string(line) + " "});
}

using LineInfo = NvrtcTest;

TEST_F(LineInfo, NamesTheUsersFileAndLineOnlyWhenAsked) {
  EXPECT_FALSE(locates(mapping(where, peeking()).plan().ptx(), "my_ops.cu", 4));
  where.line_info = true;
  EXPECT_TRUE(locates(mapping(where, peeking()).plan().ptx(), "my_ops.cu", 4));
}

TEST_F(LineInfo, SurvivesLinking) {
  where.line_info = true;
  const jit::linked_code code = jit::code_from_source(
      "extern \"C\" __device__ int square(int x) {\n\n  return x * x;\n}", {.name = "my_library.cu"});
  EXPECT_TRUE(locates(mapping(where, linked_op("square", {code})).plan().linked_ptx(), "my_library.cu", 3));
}

TEST_F(LineInfo, OfADebugBuildDescribesTheUsersVariables) {
  where.debug = true;
  const jit::plan plan = mapping(where, peeking()).plan();
  EXPECT_TRUE(locates(plan.ptx(), "my_ops.cu", 4));

  // Debug sections spell their strings as numbers.
  std::string spelt;
  for (const char letter : std::string_view("far_away")) spelt += std::to_string(letter) + R"((,|\s+\.b8 ))";
  const std::string_view ptx = plan.ptx();
  EXPECT_TRUE(std::regex_search(ptx.begin(), ptx.end(), std::regex(spelt)));
}

std::string output_of(const std::string& command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen((command + " 2>&1").c_str(), "r"), pclose);
  std::string output;
  std::array<char, 256> line{};
  while (pipe && std::fgets(line.data(), line.size(), pipe.get()) != nullptr) output += line.data();
  return output;
}

LANEFOLD_SUITE_ON(Tools, jit::backend::cuda);

// It ruins its process's context, so only the next test runs it.
TEST_P(Tools, DISABLED_PlantedFault) { EXPECT_ANY_THROW(mapping({.line_info = true}, peeking())({1})); }

TEST_P(Tools, ComputeSanitizerNamesTheLineOfAFault) {
  if (output_of("command -v compute-sanitizer").empty()) GTEST_SKIP() << "compute-sanitizer is not in PATH";
  const scoped_variable program("LANEFOLD_TEST_PROGRAM", this_program().c_str());
  const std::string report = output_of(
      "compute-sanitizer --report-api-errors no \"$LANEFOLD_TEST_PROGRAM\" --gtest_also_run_disabled_tests "
      "'--gtest_filter=Tools.DISABLED_PlantedFault/*'");
  EXPECT_TRUE(mentions(report, {"Invalid __global__ read", "my_ops.cu:4"}));
}

TEST_P(Tools, ADebugBuildComputesTheSame) {
  const jit::buffer<int32_t> items;
  const std::int64_t count = several_tiles();
  const auto memory = upload(ints(count, 1));
  jit::build_inclusive_scan({.debug = true}, items, items).compute(count, {items.bind(memory)});
  EXPECT_EQ(memory.read().back(), count);
}

TEST_F(Inspection, ShowsSassWhereNvdisasmIsInstalled) {
  if (output_of("command -v nvdisasm").empty()) GTEST_SKIP() << "nvdisasm is not in PATH";
  EXPECT_TRUE(mentions(mapping(where, op_adding(0x12345)).plan().sass(), {"EXIT", "0x12345"}));
}

}  // namespace
}  // namespace lanefold::test
