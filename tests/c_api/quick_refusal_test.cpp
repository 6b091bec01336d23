// Descriptions that share their parts, and that no build could finish if it expanded them before its checks.
#include <string>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

testing::AssertionResult is_past_a_limit(const jit::iterator& in) {
  const jit::op nothing = jit::make_op<void>("[](auto) {}");
  return throws([&] { return jit::build_for_each({jit::backend::host}, in, nothing); },
                error_code::unsupported, {"limit"});
}

TEST(QuickRefusal, OfIteratorsThatDoubleOrNestDeeply) {
  jit::iterator zips = jit::buffer<char>();
  for (int level = 0; level < 60; ++level) zips = jit::zip_iterator(zips, zips);
  EXPECT_TRUE(is_past_a_limit(zips));

  // Each is kept, so that none is destroyed from within the next.
  std::vector<jit::iterator> reverses{jit::buffer<char>()};
  for (int level = 0; level < 100'000; ++level) reverses.push_back(jit::reverse_iterator(reverses.back()));
  EXPECT_TRUE(is_past_a_limit(reverses.back()));
  while (!reverses.empty()) reverses.pop_back();
}

TEST(QuickRefusal, OfTypesThatDouble) {
  jit::type item = jit::type_of<char>();
  for (int level = 0; level < 60; ++level) {
    const jit::type pointer = jit::pointer_type(item);
    item = jit::struct_type("level_" + std::to_string(level), 16, 8, {{"a", pointer, 0}, {"b", pointer, 8}});
  }
  EXPECT_TRUE(is_past_a_limit(jit::buffer<char>(item)));
}

TEST(QuickRefusal, OfOpsThatAllCallOneAnother) {
  std::vector<jit::callee> callees;
  for (int level = 0; level < 26; ++level) {
    std::vector<jit::callee> callers;
    for (int each = 0; each < 40; ++each) {
      const std::string name = "op_" + std::to_string(level) + "_" + std::to_string(each);
      callers.push_back({name, jit::make_op({.entry = "[] {}", .callees = callees, .name = name})});
    }
    callees = callers;
  }
  const jit::op top =
      jit::make_op({.entry = "[](auto) { return 0; }", .result = jit::type_of<int>(), .callees = callees});
  EXPECT_TRUE(is_past_a_limit(jit::generate_iterator(top)));
}

}  // namespace
}  // namespace lanefold::test
