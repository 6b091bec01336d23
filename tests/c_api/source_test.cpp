// Op source: as people write and save it, when it does not compile, and when it is compiled again.
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using namespace std::string_literals;
using std::int32_t;

// These tests need a compiler but, for the most part, no device: so NVRTC is tested without a GPU too.
class Source : public testing::TestWithParam<jit::backend> {
 protected:
  void SetUp() override {
    if (GetParam() != jit::backend::cuda) return;
    if (LANEFOLD_TEST_HAS_CUDA == 0) GTEST_SKIP() << "the tests were built without the CUDA toolkit";
    where.arch = "sm_90";
  }

  [[nodiscard]] jit::plan build(const std::string& entry, const std::string& source = {}) const {
    const jit::buffer<int32_t> items;
    return jit::build_transform(where, items, items, jit::make_op<int32_t>(entry, source));
  }

  [[nodiscard]] std::function<void()> building(const std::string& entry,
                                               const std::string& source = {}) const {
    return [=, this] { std::ignore = build(entry, source); };
  }

  // How each compiler cites a line.
  [[nodiscard]] static std::string line(int number) {
    const std::string digits = std::to_string(number);
    return GetParam() == jit::backend::cuda ? "(" + digits + ")" : ":" + digits + ":";
  }

  jit::target where{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, Source, testing::Values(jit::backend::cuda, jit::backend::host),
                         [](const auto& test) {
                           return test.param == jit::backend::cuda ? "nvrtc" : "host";
                         });

TEST_P(Source, GivesTheSamePlanHoweverItWasSaved) {
  const jit::plan plain = build("twice", "#define TWO 2\nint twice(int x) { return TWO * x; }\n");
  const std::uint64_t compiles = jit::compile_count();
  for (const char* saved : {
           "#define TWO 2\r\nint twice(int x) { return TWO * x; }\r\n",
           "#define TWO 2\rint twice(int x) { return TWO * x; }\r",
           "\xEF\xBB\xBF#define TWO 2\nint twice(int x) { return TWO * x; }\n",
           "#define TWO 2\nint twice(int x) { return TWO * x; }",
           "#define TWO 2\nint twice(int x) { return TWO * x; }  // no line end",
           "#define TWO 2\nint twice(int x) { return TWO * x; }  // in C:\\ops\\",
           "#define TWO 2  // Größe, 大小\nint twice(int x) { return TWO * x; }\n",
           "#define TWO 2  /* Latin-1: \xE9\xFF */\nint twice(int x) { return TWO * x; }\n\n\n",
       }) {
    EXPECT_EQ(build("twice", saved).source(), plain.source()) << saved;
  }
  EXPECT_EQ(jit::compile_count(), compiles);
}

TEST_P(Source, InAnotherEncodingIsRefusedByName) {
  EXPECT_TRUE(throws(building("f", "\xFF\xFEi\0n\0t\0"s), error_code::invalid, {"UTF-16"}));
  EXPECT_TRUE(throws(building("f", "int f(int x) { return x; }\0 // more"s), error_code::invalid, {"NUL"}));

  // What a caller in C passes of UTF-16: everything before its first NUL.
  for (const char* start : {"\xFF\xFEi", "\xFE\xFF", "i"}) {
    EXPECT_TRUE(throws(building("f", start), error_code::invalid, {"UTF-16"}));
  }
}

TEST_P(Source, ThatDoesNotCompileIsCitedByItsOwnLine) {
  const std::string source = "/* Two\r\n lines. */\r\nint f(int x) {\r\n  return x + misspelt;\r\n}";
  EXPECT_TRUE(throws(building("f", source), error_code::compile_failed, {"misspelt", line(4)}));
  EXPECT_TRUE(throws(building("undefined_entry"), error_code::compile_failed, {"undefined_entry"}));
  EXPECT_TRUE(
      throws(building("f", "int f(int x) { if (x) return 1; }"), error_code::compile_failed, {"return"}));
  EXPECT_TRUE(throws(building("f", "int f(int x) { return x; }\n/* open"), error_code::compile_failed,
                     {"line 2", "never closed"}));
  EXPECT_TRUE(throws(building(""), error_code::invalid, {"entry"}));
  EXPECT_NO_THROW(building("twice", "#define TWO 2\nint twice(int x) { return TWO * x; }")());
}

TEST_P(Source, WhoseArgumentsDoNotFitIsRefused) {
  EXPECT_TRUE(
      throws(building("[](int a, int b) { return a + b; }"), error_code::compile_failed, {"argument"}));
}

TEST_P(Source, LeavesItsWarningsInTheLog) {
  const jit::plan plan = build("f", "#warning mind the gap\nint f(int x) { return x; }");
  EXPECT_TRUE(mentions(plan.log(), {"mind the gap"}));
}

LANEFOLD_BACKEND_SUITE(Cache);

int32_t apply(const jit::target& where, const jit::op& function, int32_t argument) {
  const jit::buffer<int32_t> items;
  const auto value = BackendTest::upload<int32_t>({argument});
  jit::build_transform(where, items, items, function).compute(1, {items.bind(value)});
  return value.front();
}

TEST_P(Cache, TellsOpsOfOneNameApartAndCompilesEachOnce) {
  const auto adding = [](const std::string& amount) {
    return jit::make_op<int32_t>("add", "int add(int x) { return x + " + amount + "; }");
  };
  const std::uint64_t before = jit::compile_count();
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(apply(target(), adding("10"), round), 10 + round);
    EXPECT_EQ(apply(target(), adding("20"), round), 20 + round);
  }
  EXPECT_EQ(jit::compile_count(), before + 2);
}

TEST_P(Cache, TellsLayoutsOfOneNameApart) {
  const jit::type f32 = jit::type_of<float>();
  const jit::type i32 = jit::type_of<int32_t>();
  const auto item = upload<int32_t>({0x40000000, 0x40400000});  // The floats 2 and 3.
  const auto real_part = [&](const std::vector<jit::field>& fields) {
    const jit::buffer<int32_t> in(jit::struct_type("mixed", 8, 4, fields));
    const jit::buffer<float> out;
    const auto result = blank<float>(1);
    jit::build_transform(target(), in, out, jit::make_op<float>("[](mixed m) { return m.real; }"))
        .compute(1, {in.bind(item), out.bind(result)});
    return result.front();
  };
  EXPECT_EQ(real_part({{"real", f32, 0}, {"whole", i32, 4}}), 2);
  EXPECT_EQ(real_part({{"whole", i32, 0}, {"real", f32, 4}}), 3);
}

TEST_P(Cache, NoticesAnEditedHeaderAndAChangedOption) {
  const std::filesystem::path folder = testing::TempDir() + "lanefold headers " + std::to_string(getpid());
  std::filesystem::create_directories(folder);
  const auto result_with = [&](const std::string& amount, const std::string& factor) {
    std::ofstream(folder / "amount.hpp") << "constexpr int amount = " << amount << ";\n";
    jit::target where = target();
    where.prelude = "#include \"amount.hpp\"";
    where.options = {"-I" + folder.string(), "-DFACTOR=" + factor};
    return apply(where, jit::make_op<int32_t>("[](int x) { return FACTOR * x + amount; }"), 100);
  };
  EXPECT_EQ(result_with("1", "2"), 201);
  EXPECT_EQ(result_with("5", "2"), 205);
  EXPECT_EQ(result_with("5", "3"), 305);
  std::filesystem::remove_all(folder);
}

TEST_P(Cache, TwoOpsMayDefineTheSameHelper) {
  const auto calling = [](const std::string& body) {
    return jit::make_op<int32_t>(
        "f", "int helper(int x) { return " + body + "; }\nint f(int x) { return helper(x); }");
  };
  const jit::buffer<int32_t> items;
  const auto value = upload<int32_t>({5});
  jit::build_transform(target(), jit::transform_iterator(items, calling("x + 1")), items, calling("x * 10"))
      .compute(1, {items.bind(value)});
  EXPECT_EQ(value.front(), 60);
}

}  // namespace
}  // namespace lanefold::test
