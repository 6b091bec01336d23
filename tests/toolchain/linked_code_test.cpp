// Linked source: how it follows an op, and what is said when it does not fit.
#include <string>

#include "toolchain/support/fixtures.hpp"
#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

jit::linked_code times(int factor, const std::string& name = "scale") {
  return jit::code_from_source("extern \"C\" __device__ int " + name + "(int x) { return " +
                               std::to_string(factor) + " * x; }");
}

LANEFOLD_BACKEND_SUITE(LinkedCode);

// Each use describes the code anew. Were it linked for each, `scale` would be defined four times.
TEST_P(LinkedCode, FollowsAnOpIntoIteratorsCalleesAndOverloadsAndIsLinkedOnce) {
  const jit::op caller = jit::make_op({.entry = "[](int x) { return inner(x) + 1; }",
                                       .result = int_type(),
                                       .callees = {{"inner", linked_op("scale", {times(2)})}}});
  const char* declaration = "extern \"C\" __device__ int scale(int);";
  const jit::op overloaded = jit::make_op(
      {.entry = "[](int) { return 0; }",
       .result = int_type(),
       .overloads = {{.target = "host", .entry = "scale", .source = declaration, .code = {times(2)}},
                     {.target = "cuda", .entry = "scale", .source = declaration, .code = {times(2)}}}});
  const jit::buffer<int32_t> in, out;
  const jit::iterator reading = jit::transform_iterator(in, linked_op("scale", {times(2)}));
  const jit::iterator writing = jit::transform_output_iterator(out, overloaded);
  const auto results = blank<int32_t>(2);
  jit::build_transform(target(), reading, writing, caller)
      .compute(2, {in.bind(upload<int32_t>({1, 10})), out.bind(results)});
  EXPECT_EQ(results.read(), (ints{10, 82}));
}

// The op that needs the code is the only way to it, and lies three levels down.
TEST_P(LinkedCode, IsFoundThroughNestedIteratorsCalleesAndOtherCode) {
  const jit::linked_code outer = jit::code_from_source(
      "extern \"C\" __device__ int scale(int);\n"
      "extern \"C\" __device__ int scale_twice(int x) { return scale(scale(x)); }",
      {.code = {times(3)}});
  const jit::op caller = jit::make_op(
      {.entry = "inner", .result = int_type(), .callees = {{"inner", linked_op("scale_twice", {outer})}}});
  const jit::buffer<int32_t> in, out;
  const auto sum = blank<int32_t>(1);
  jit::build_reduce(target(), jit::reverse_iterator(jit::transform_iterator(in, caller)), out)
      .compute(3, {in.bind(upload<int32_t>({1, 2, 3})), out.bind(sum)});
  EXPECT_EQ(sum.front(), 54);
}

LANEFOLD_SUITE_ON(LinkedFiles, jit::backend::cuda, jit::backend::host);

TEST_P(LinkedFiles, AreCompiledAgainOnlyWhenTheyChange) {
  scratch_folder folder;
  const auto file = folder.write("shift.cu", "extern \"C\" __device__ int shift(int x) { return x + 10; }");
  const jit::op shift = linked_op("shift", {jit::code_from_file(file)});
  EXPECT_EQ(mapping(target(), shift)({1}), ints{11});

  const std::uint64_t compiles = jit::compile_count();
  EXPECT_EQ(mapping(target(), shift)({2}), ints{12});
  EXPECT_EQ(jit::compile_count(), compiles);

  folder.write("shift.cu", "extern \"C\" __device__ int shift(int x) { return x + 20; }");
  EXPECT_EQ(mapping(target(), shift)({1}), ints{21});
}

class LinkErrors : public NvrtcTest, public testing::WithParamInterface<jit::backend> {
 protected:
  void SetUp() override {
    if (GetParam() == jit::backend::cuda) return NvrtcTest::SetUp();
    where = {GetParam()};
  }
};

INSTANTIATE_TEST_SUITE_P(, LinkErrors, testing::Values(jit::backend::cuda, jit::backend::host),
                         [](const auto& test) {
                           return test.param == jit::backend::cuda ? "nvrtc" : "host";
                         });

TEST_P(LinkErrors, NameAnUndefinedSymbol) {
  EXPECT_TRUE(
      throws(building(where, linked_op("missing", {times(2)})), error_code::link_failed, {"missing"}));
}

TEST_P(LinkErrors, NameASymbolWhenNothingIsLinkedAtAll) {
  EXPECT_TRUE(throws(building(where, linked_op("missing", {})), error_code::link_failed, {"missing"}));
}

TEST_P(LinkErrors, NameASymbolThatIsDefinedTwice) {
  EXPECT_TRUE(
      throws(building(where, linked_op("scale", {times(2), times(3)})), error_code::link_failed, {"scale"}));
}

TEST_P(LinkErrors, AreNotPrinted) {
  testing::internal::CaptureStderr();
  EXPECT_ANY_THROW(building(where, linked_op("scale", {times(4), times(5)}))());
  EXPECT_ANY_THROW(building(where, linked_op("missing", {times(4)}))());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_P(LinkErrors, CiteTheLineOfLinkedSourceThatDoesNotCompile) {
  const jit::linked_code broken = jit::code_from_source(
      "\n\nextern \"C\" __device__ int scale(int x) { return y; }", {.name = "mine.cu"});
  EXPECT_TRUE(throws(building(where, linked_op("scale", {broken})), error_code::compile_failed,
                     {GetParam() == jit::backend::cuda ? "mine.cu(3)" : "mine.cu:3:"}));
}

TEST_P(LinkErrors, NameAFileThatIsMissing) {
  const scratch_folder folder;
  const jit::op function = linked_op("scale", {jit::code_from_file(folder.path() / "absent.cu")});
  EXPECT_TRUE(throws(building(where, function), error_code::invalid, {"absent.cu"}));
}

using Signatures = NvrtcTest;

// The linker itself accepts this, and leaves a kernel that does nothing.
TEST_F(Signatures, ThatDifferAreRefused) {
  const jit::linked_code binary =
      jit::code_from_source("extern \"C\" __device__ int scale(int x, int factor) { return factor * x; }");
  EXPECT_TRUE(throws(building(where, linked_op("scale", {binary})), error_code::link_failed, {"scale"}));
}

TEST_F(Signatures, TellAFloatFromAnIntAndLetPointersDiffer) {
  const auto linking = [&](const char* definitions) {
    return building(where, jit::make_op({.entry = "[](int x) { return scale(x, nullptr); }",
                                         .source = R"(extern "C" __device__ int scale(int, void*);)",
                                         .result = int_type(),
                                         .code = {jit::code_from_source(definitions)}}));
  };
  for (const char* wrong :
       {R"(extern "C" __device__ int scale(float x, void*) { return x; })",
        R"(extern "C" { __device__ float scale(int x, void*) noexcept { return x; } })"}) {
    EXPECT_TRUE(throws(linking(wrong), error_code::link_failed, {"scale", "signature"})) << wrong;
  }
  EXPECT_NO_THROW(linking(R"(extern "C" __device__ unsigned scale(int x, const int*) { return x; })")());
}

}  // namespace
}  // namespace lanefold::test
