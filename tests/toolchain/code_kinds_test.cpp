// The seven kinds of linked code, as nvcc makes them: whole, damaged, mislabelled and for another card.
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "toolchain/support/fixtures.hpp"
#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

using jit::code_kind;

struct sample {
  code_kind kind;
  const char* file;
};

constexpr sample source{code_kind::source, "scramble.cu"};
constexpr sample ptx{code_kind::ptx, "scramble.ptx"};
constexpr sample cubin{code_kind::cubin, "scramble.cubin"};
constexpr sample fatbin{code_kind::fatbin, "scramble.fatbin"};
constexpr sample object{code_kind::object, "scramble.o"};
constexpr sample archive{code_kind::archive, "scramble.a"};
constexpr sample lto_ir{code_kind::lto_ir, "scramble.ltoir"};
constexpr std::array every_kind{source, ptx, cubin, fatbin, object, archive, lto_ir};

// CUDA 12 cannot unpack the kinds that wrap machine code.
bool can_link(const sample& code) {
  const bool is_wrapped = code.kind == fatbin.kind || code.kind == object.kind || code.kind == archive.kind;
  return !is_wrapped || jit::query_tool(jit::tool::nvrtc).version >= 130000;
}

jit::op scramble_from(code_kind kind, std::span<const std::byte> bytes) {
  return linked_op("scramble", {jit::code_from_memory(kind, bytes, {.name = "my_library"})});
}

jit::op scramble_from_memory(const sample& code) {
  return scramble_from(code.kind, fixture_bytes(code.file));
}

jit::op scramble_from_file(const sample& code) {
  return linked_op("scramble", {jit::code_from_file(fixture_path(code.file))});
}

class CodeKinds : public testing::Test {
 protected:
  jit::target where{.arch = LANEFOLD_TEST_FIXTURE_ARCH};
};

TEST_F(CodeKinds, EachLinksFromMemoryAndFromAFile) {
  for (const sample& code : every_kind) {
    SCOPED_TRACE(code.file);
    if (!can_link(code)) {
      EXPECT_TRUE(throws(building(where, scramble_from_memory(code)), error_code::unsupported,
                         {"my_library", "CUDA 13"}));
      continue;
    }
    EXPECT_GT(mapping(where, scramble_from_memory(code)).plan().resources().registers, 0U);
    EXPECT_GT(mapping(where, scramble_from_file(code)).plan().resources().registers, 0U);
  }
}

TEST_F(CodeKinds, SourceAndLtoIrAreInlined) {
  for (const sample& code : {source, lto_ir}) {
    SCOPED_TRACE(code.file);
    const jit::plan plan = mapping(where, scramble_from_memory(code)).plan();
    EXPECT_TRUE(mentions(plan.ptx(), {"call", "scramble"}));
    EXPECT_FALSE(mentions(plan.ptx(), {"7919"}));
    EXPECT_TRUE(mentions(plan.linked_ptx(), {".entry", "7919"}));
    EXPECT_FALSE(mentions(plan.linked_ptx(), {"call.uni"}));
  }
}

TEST_F(CodeKinds, MachineCodeLeavesNoLinkedPtx) {
  const jit::plan plan = mapping(where, scramble_from_memory(cubin)).plan();
  EXPECT_TRUE(throws([&] { std::ignore = plan.linked_ptx(); }, error_code::unsupported, {"LTO"}));
}

TEST_F(CodeKinds, MachineCodeMayTakeAnyNumberOfRegisters) {
  const jit::op hungry = jit::make_op({.entry = "hungry",
                                       .source = "extern \"C\" int hungry(int, int);",
                                       .result = int_type(),
                                       .code = {jit::code_from_file(fixture_path("hungry.cubin"))}});
  const jit::buffer<int32_t> items;
  EXPECT_GT(jit::build_inclusive_scan(where, items, items, hungry).resources().registers, 64U);
}

TEST_F(CodeKinds, AKindThatIsGivenOverridesTheExtension) {
  const scratch_folder folder;
  const std::filesystem::path file = folder.path() / "scramble.bin";
  std::filesystem::copy_file(fixture_path(cubin.file), file);
  EXPECT_NO_THROW(std::ignore =
                      mapping(where, linked_op("scramble", {jit::code_from_file(code_kind::cubin, file)})));
  EXPECT_TRUE(throws(building(where, linked_op("scramble", {jit::code_from_file(file)})), error_code::invalid,
                     {"scramble.bin"}));
}

TEST_F(CodeKinds, TruncatedBinariesAreRefusedByName) {
  for (const sample& code : {cubin, fatbin, object, archive, lto_ir}) {
    const std::vector<std::byte> whole = fixture_bytes(code.file);
    for (std::size_t sixteenths = 0; sixteenths < 16; ++sixteenths) {
      const std::span part = std::span(whole).first(whole.size() * sixteenths / 16);
      EXPECT_TRUE(
          throws(building(where, scramble_from(code.kind, part)), error_code::invalid, {"my_library"}))
          << part.size() << " of the " << whole.size() << " bytes of " << code.file;
    }
  }
}

TEST_F(CodeKinds, TruncatedPtxIsRefusedByName) {
  const std::vector<std::byte> whole = fixture_bytes(ptx.file);
  try {
    std::ignore = mapping(where, scramble_from(code_kind::ptx, std::span(whole).first(whole.size() - 20)));
    ADD_FAILURE() << "it linked";
  } catch (const error& failure) {
    EXPECT_TRUE(mentions(failure.what(), {"my_library"}));
  }
}

TEST_F(CodeKinds, MislabelledCodeIsRefusedByName) {
  for (const sample& code : every_kind) {
    for (const sample& label : every_kind) {
      // Any text may be source, so there it is the compiler that objects.
      const bool is_text_as_source = code.kind == code_kind::ptx && label.kind == code_kind::source;
      if (label.kind == code.kind || is_text_as_source) continue;
      const jit::op function = scramble_from(label.kind, fixture_bytes(code.file));
      EXPECT_TRUE(throws(building(where, function), error_code::invalid, {"my_library"}))
          << code.file << " as " << label.file;
    }
  }
}

TEST_F(CodeKinds, MachineCodeForAnotherArchitectureIsRefusedByName) {
  where.arch = where.arch == "sm_75" ? "sm_90" : "sm_75";
  for (const sample& code : {cubin, fatbin, object, archive}) {
    EXPECT_TRUE(throws(building(where, scramble_from_memory(code)), error_code::incompatible,
                       {"my_library", LANEFOLD_TEST_FIXTURE_ARCH, where.arch}))
        << code.file;
  }
}

TEST_F(CodeKinds, ASymbolThatNoKindDefinesIsNamed) {
  for (const sample& code : {ptx, cubin, archive, lto_ir}) {
    if (!can_link(code)) continue;
    const jit::op function = linked_op("unscramble", {jit::code_from_file(fixture_path(code.file))});
    EXPECT_TRUE(throws(building(where, function), error_code::link_failed, {"unscramble"})) << code.file;
  }
}

TEST_F(CodeKinds, MachineCodeThatDefinesASymbolAgainIsRefused) {
  const jit::linked_code other =
      jit::code_from_source("extern \"C\" __device__ int scramble(int) { return 0; }");
  for (const sample& code : {cubin, fatbin, object}) {
    if (!can_link(code)) continue;
    const jit::op function = linked_op("scramble", {other, jit::code_from_file(fixture_path(code.file))});
    EXPECT_TRUE(throws(building(where, function), error_code::link_failed, {"scramble"})) << code.file;
  }
}

TEST_F(CodeKinds, TheHostLinksOnlySource) {
  EXPECT_TRUE(throws(building({jit::backend::host}, scramble_from_memory(ptx)), error_code::unsupported,
                     {"my_library"}));
}

LANEFOLD_SUITE_ON(RunningCodeKinds, jit::backend::cuda);

TEST_P(RunningCodeKinds, EachRunsFromMemoryAndFromAFile) {
  for (const sample& code : every_kind) {
    if (!can_link(code)) continue;
    EXPECT_EQ(mapping(target(), scramble_from_memory(code))({0, 1, -2}), (ints{3, 7922, -15835}))
        << code.file;
    EXPECT_EQ(mapping(target(), scramble_from_file(code))({0, 1, -2}), (ints{3, 7922, -15835})) << code.file;
  }
}

// A scan has many call sites, and a call that is not inlined must still fit its launch bounds.
TEST_P(RunningCodeKinds, SourceCallsMachineCodeInsideAScan) {
  const jit::linked_code offset = jit::code_from_source(
      "extern \"C\" __device__ int scramble(int);\n"
      "extern \"C\" __device__ int add(int a, int b) { return a + b + scramble(0) - 3; }",
      {.code = {jit::code_from_file(fixture_path(cubin.file))}});
  const jit::op add = jit::make_op(
      {.entry = "add", .source = "extern \"C\" int add(int, int);", .result = int_type(), .code = {offset}});
  const jit::buffer<int32_t> items;
  const std::int64_t count = several_tiles();
  const auto memory = upload(ints(count, 2));
  jit::build_inclusive_scan(target(), items, items, add).compute(count, {items.bind(memory)});
  EXPECT_EQ(memory.read().back(), 2 * count);
}

TEST_P(RunningCodeKinds, CodeFromNvccSharesTheDeviceRuntime) {
  if (!can_link(object)) GTEST_SKIP() << "linking an object needs CUDA 13";
  const char* sum_of_range = R"(#include <lanefold/device_runtime.hpp>
    extern "C" void* make_range(int length);
    int sum_of_range(int length) {
      int sum = 0;
      for (const int item : lanefold::heap_buffer<int>::adopt(make_range(length))) sum += item;
      return sum;
    })";
  const mapping sum({.count_allocations = true},
                    jit::make_op({.entry = "sum_of_range",
                                  .source = sum_of_range,
                                  .result = int_type(),
                                  .code = {jit::code_from_file(fixture_path("make_range.o"))}}));
  EXPECT_EQ(sum({1, 4, 100}), (ints{1, 10, 5050}));
  EXPECT_EQ(sum.plan().heap_counts(), (jit::heap_counts{3, 3, 0}));
}

}  // namespace
}  // namespace lanefold::test
