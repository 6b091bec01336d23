// Descriptions that are refused before any compiler runs: misfits, bad names, and the stated limits.
#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "c_api/support/c_handles.hpp"
#include "c_api/support/checks.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using enum error_code;

const jit::target host{jit::backend::host};

class Description : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(jit::compile_count(), compiles_before_); }

  static std::function<void()> scan(const jit::iterator& in, const jit::iterator& out,
                                    const jit::op& op = jit::plus{}) {
    return [=] { std::ignore = jit::build_inclusive_scan(host, in, out, op); };
  }

  static std::function<void()> copy_of(const jit::iterator& in) {
    return [=] {
      std::ignore = jit::build_transform(host, in, jit::discard_iterator<int32_t>(), jit::identity{});
    };
  }

  static std::function<void()> copy_of(const jit::type& item) {
    return copy_of(jit::buffer<std::byte>(item));
  }

  const jit::type i32 = jit::type_of<int32_t>();
  const jit::type pair = jit::struct_type("pair", 8, 4, {{"a", i32, 0}, {"b", i32, 4}});
  const jit::buffer<int32_t> ints{};
  const jit::buffer<std::byte> pairs{pair};

 private:
  std::uint64_t compiles_before_ = jit::compile_count();
};

TEST_F(Description, TypesThatDoNotFit) {
  const jit::buffer<std::complex<float>> complexes;
  const jit::buffer<float> floats;
  EXPECT_TRUE(throws(scan(ints, pairs), invalid, {"int32_t", "pair"}));
  EXPECT_TRUE(throws(scan(complexes, floats), invalid, {"complex", "float"}));
  EXPECT_TRUE(throws(scan(floats, floats, jit::bit_xor{}), invalid, {"bit_xor", "float"}));
  EXPECT_TRUE(throws(scan(complexes, complexes, jit::maximum{}), invalid, {"maximum", "complex"}));
  EXPECT_TRUE(throws(scan(ints, ints, jit::negate{}), invalid, {"negate", "1 argument"}));
  EXPECT_TRUE(throws(scan(ints, jit::zip_iterator(ints, ints)), invalid, {"zip"}));
  EXPECT_TRUE(throws(copy_of(jit::zip_iterator({ints, ints, ints}, pair)), invalid, {"3 parts", "pair"}));
  EXPECT_TRUE(throws(copy_of(jit::permutation_iterator(ints, floats)), invalid, {"indices", "float"}));
  EXPECT_TRUE(throws(copy_of(jit::counting_iterator<std::byte>(pair)), invalid, {"counting", "pair"}));
}

TEST_F(Description, AnInputOnlyIteratorAsOutput) {
  const jit::counting_iterator<int32_t> counting;
  const std::vector<jit::iterator> inputs{counting,
                                          jit::constant_iterator<int32_t>(),
                                          jit::generate_iterator(jit::identity{}),
                                          jit::transform_iterator(ints, jit::negate{}),
                                          jit::cache_modified_iterator(ints, jit::load_hint::streaming),
                                          jit::reverse_iterator(jit::take_iterator(counting)),
                                          jit::permutation_iterator(counting, ints)};
  for (const jit::iterator& input : inputs) EXPECT_TRUE(throws(scan(ints, input), invalid, {"input-only"}));
}

TEST_F(Description, AnOutputOnlyIteratorAsInput) {
  EXPECT_TRUE(throws(scan(jit::discard_iterator(i32), ints), invalid, {"output-only"}));
  EXPECT_TRUE(
      throws(scan(jit::transform_output_iterator(ints, jit::negate{}), ints), invalid, {"output-only"}));
}

TEST_F(Description, IteratorsThatCannotBeMade) {
  EXPECT_TRUE(
      throws(copy_of(jit::reverse_iterator(jit::counting_iterator<int32_t>())), invalid, {"unbounded"}));
  EXPECT_TRUE(throws(copy_of(jit::zip_iterator(std::vector<jit::iterator>{})), invalid, {"at least one"}));
  EXPECT_TRUE(
      throws(copy_of(jit::cache_modified_iterator(jit::reverse_iterator(ints), jit::load_hint::streaming)),
             invalid, {"buffer"}));
}

TEST_F(Description, AnExclusiveScanWithNoInit) {
  const owned_builder builder = make_builder(LF_BACKEND_HOST);
  lf_scan_desc desc = describe_sum(builder.get());
  desc.flags = LF_SCAN_EXCLUSIVE;
  EXPECT_TRUE(throws([&] { build_scan(builder.get(), desc); }, invalid, {"exclusive", "init"}));
}

TEST_F(Description, OneSlotWithTwoMeanings) {
  const owned_builder builder = make_builder(LF_BACKEND_HOST);
  lf_scan_desc desc = describe_sum(builder.get());
  desc.init = lf_iter_constant(builder.get(), lf_type_scalar(builder.get(), LF_I32), 1);
  EXPECT_TRUE(throws([&] { build_scan(builder.get(), desc); }, invalid, {"slot 1"}));
}

TEST_F(Description, ImpossibleLayouts) {
  EXPECT_TRUE(throws(copy_of(jit::struct_type("s", 6, 3, {{"a", i32, 0}})), invalid, {"power of two"}));
  EXPECT_TRUE(throws(copy_of(jit::struct_type("s", 6, 4, {{"a", i32, 0}})), invalid, {"multiple"}));
  EXPECT_TRUE(throws(copy_of(jit::struct_type("s", 4, 4, {})), invalid, {"no fields"}));
  EXPECT_TRUE(throws(copy_of(jit::struct_type("s", 8, 4, {{"a", i32, 6}})), invalid, {"outside"}));
  EXPECT_TRUE(throws(copy_of(jit::struct_type("s", 8, 4, {{"a", i32, SIZE_MAX}})), invalid, {"outside"}));
  EXPECT_TRUE(
      throws(copy_of(jit::struct_type("s", 8, 4, {{"a", i32, 0}, {"b", i32, 2}})), invalid, {"overlaps"}));
  EXPECT_TRUE(
      throws(copy_of(jit::struct_type("s", 8, 4, {{"a", i32, 0}, {"a", i32, 4}})), invalid, {"two fields"}));
  EXPECT_TRUE(throws(copy_of(jit::array_type(i32, 0)), invalid, {"length"}));

  const jit::buffer<std::byte> namesakes(jit::struct_type("pair", 4, 4, {{"a", i32, 0}}));
  EXPECT_TRUE(throws(scan(pairs, namesakes), invalid, {"pair", "another layout"}));
}

TEST_F(Description, NamesThatAreNotIdentifiers) {
  for (const std::string name :
       {"", "1st", "two words", "a-b", "a::b", "x;int y", "a\nb", "$(x)", "größe", "int", "__x"}) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(
        throws(copy_of(jit::struct_type(name, 4, 4, {{"a", i32, 0}})), invalid, {"type name", "identifier"}));
    EXPECT_TRUE(throws(copy_of(jit::struct_type("s", 4, 4, {{name, i32, 0}})), invalid,
                       {"field name", "identifier"}));
  }
}

TEST_F(Description, LimitOnSource) {
  const std::string huge(2 << 20, ' ');
  EXPECT_TRUE(throws(scan(ints, ints, jit::make_op<int32_t>("f", huge)), unsupported, {"source", "limit"}));
  const auto with_huge_prelude = [&] {
    std::ignore = jit::build_reduce({.backend = jit::backend::host, .prelude = huge}, ints, ints);
  };
  EXPECT_TRUE(throws(with_huge_prelude, unsupported, {"source", "limit"}));
}

TEST_F(Description, LimitOnIteratorTrees) {
  jit::iterator deep = ints;
  for (int depth = 0; depth < 1000; ++depth) deep = jit::reverse_iterator(deep);
  EXPECT_TRUE(throws(copy_of(deep), unsupported, {"depth", "limit"}));

  // Thirty handles that would spell a billion leaves.
  jit::iterator doubled = ints;
  for (int depth = 0; depth < 30; ++depth) doubled = jit::permutation_iterator(doubled, doubled);
  EXPECT_TRUE(throws(copy_of(doubled), unsupported, {"nodes", "limit"}));

  const std::vector<jit::iterator> many(100, ints);
  EXPECT_TRUE(throws(copy_of(jit::zip_iterator(many)), unsupported, {"parts", "limit"}));
  EXPECT_TRUE(throws([&] { std::ignore = jit::build_transform(host, many, ints, jit::plus{}); }, unsupported,
                     {"inputs", "limit"}));
}

TEST_F(Description, LimitOnItems) {
  EXPECT_TRUE(throws(copy_of(jit::struct_type("s", 516, 4, {{"a", i32, 0}})), unsupported, {"item", "512"}));
  EXPECT_TRUE(
      throws(copy_of(jit::struct_type("s", 512, 512, {{"a", i32, 0}})), unsupported, {"alignment", "256"}));
  EXPECT_TRUE(throws(copy_of(jit::array_type(i32, SIZE_MAX / 4 + 2)), unsupported, {"limit"}));
}

TEST_F(Description, LimitOnKernelParameters) {
  using table = std::array<int32_t, 3000>;  // One fits; three do not.
  jit::iterator looked_up = ints;
  for (int use = 0; use < 3; ++use) {
    looked_up = jit::transform_iterator(
        looked_up, jit::make_stateful_op<int32_t, table>("[](const auto& t, int i) { return t[i]; }"));
  }
  EXPECT_TRUE(throws(copy_of(looked_up), unsupported, {"kernel parameters", "limit"}));
}

}  // namespace
}  // namespace lanefold::test
