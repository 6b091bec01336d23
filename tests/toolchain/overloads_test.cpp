// Overloads by target, and ops that call other ops.
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

// Each body adds a number of its own, which shows in results and in PTX.
constexpr int generic_mark = 70001;
constexpr int host_mark = 70002;
constexpr int cuda_mark = 70003;
constexpr int sm_80_mark = 70080;
constexpr int sm_100_mark = 70100;

std::string adding(int mark) { return "[](int x) { return x + " + std::to_string(mark) + "; }"; }

jit::op marked(std::vector<jit::overload> overloads) {
  return jit::make_op(
      {.entry = adding(generic_mark), .result = int_type(), .overloads = std::move(overloads)});
}

jit::op calling(const jit::op& inner) {
  return jit::make_op({.entry = "inner", .result = int_type(), .callees = {{"inner", inner}}});
}

LANEFOLD_BACKEND_SUITE(Overloads);

TEST_P(Overloads, AreChosenByBackEndThroughTwoCallers) {
  const jit::op inner = marked({{"cuda", adding(cuda_mark)}, {"host", adding(host_mark)}});
  const int expected = backend() == jit::backend::cuda ? cuda_mark : host_mark;
  EXPECT_EQ(mapping(target(), calling(calling(inner)))({0}), ints{expected});
}

TEST_P(Overloads, ForAnotherBackEndAreNeitherCompiledNorLinked) {
  const jit::op function = marked({{.target = backend() == jit::backend::cuda ? "host" : "cuda",
                                    .entry = "not C++ at all",
                                    .code = {jit::code_from_source("nor is this")}}});
  EXPECT_EQ(mapping(target(), function)({0}), ints{generic_mark});
}

TEST_P(Overloads, ShareTheirOpsStateAndACallerPassesStateItself) {
  const jit::stateful_op<int32_t> scale(
      {.entry = "[](int, int) { return 0; }",
       .result = int_type(),
       .overloads = {{"host", "[](int factor, int x) { return factor * x; }"},
                     {"cuda", "[](int factor, int x) { return x * factor; }"}}});
  const jit::op by_ten = jit::make_op(
      {.entry = "[](int x) { return scale(10, x); }", .result = int_type(), .callees = {{"scale", scale}}});
  EXPECT_EQ(mapping(target(), scale)({1, 2}, {scale.bind(7)}), (ints{7, 14}));
  EXPECT_EQ(mapping(target(), by_ten)({1, 2}), (ints{10, 20}));
}

TEST(HostOverloads, AreNotDisturbedByCudaOnes) {
  const jit::target host{jit::backend::host};
  EXPECT_EQ(mapping(host, marked({{"host", adding(host_mark)}}))({0}), ints{host_mark});

  const std::uint64_t compiles = jit::compile_count();
  const jit::op crowded =
      marked({{"sm_80", adding(sm_80_mark)}, {"host", adding(host_mark)}, {"cuda", adding(cuda_mark)}});
  EXPECT_EQ(mapping(host, crowded)({0}), ints{host_mark});
  EXPECT_EQ(jit::compile_count(), compiles);
}

TEST(BadOverloads, AnUnknownOrRepeatedTargetIsNamed) {
  const jit::target host{jit::backend::host};
  EXPECT_TRUE(throws(building(host, marked({{"hopper", adding(1)}})), error_code::invalid, {"hopper"}));
  EXPECT_TRUE(throws(building(host, marked({{"sm_80", adding(1)}, {"sm_80", adding(2)}})),
                     error_code::invalid, {"sm_80"}));
}

TEST(BadOverloads, AnotherResultTypeIsRefused) {
  const auto recipe = [](jit::detail::builder& builder) {
    return lf_op_overload(builder.get(), builder.make(jit::make_op<int32_t>(adding(1))), "host",
                          builder.make(jit::make_op<float>(adding(2))));
  };
  EXPECT_TRUE(throws(building({jit::backend::host}, jit::op(recipe)), error_code::invalid, {"result"}));
}

TEST(BadOverloads, ACalleesNameMustBeAnIdentifier) {
  const jit::op caller =
      jit::make_op({.entry = adding(1), .result = int_type(), .callees = {{"two words", marked({})}}});
  EXPECT_TRUE(throws(building({jit::backend::host}, caller), error_code::invalid, {"two words"}));
}

using ArchitectureOverloads = NvrtcTest;

TEST_F(ArchitectureOverloads, TheHighestThatAppliesWinsInACalleeToo) {
  // Out of order, and "sm_100" sorts before "sm_80" as text.
  const jit::op function = marked({{"sm_100", adding(sm_100_mark)},
                                   {"cuda", adding(cuda_mark)},
                                   {"sm_80", adding(sm_80_mark)},
                                   {"host", adding(host_mark)}});
  const std::vector<std::pair<const char*, int>> winners{
      {"sm_75", cuda_mark}, {"compute_80", sm_80_mark}, {"sm_90", sm_80_mark}, {"sm_120", sm_100_mark}};
  for (const auto& [arch, winner] : winners) {
    const jit::plan plan = mapping({.arch = arch}, calling(function)).plan();
    for (const int mark : {generic_mark, host_mark, cuda_mark, sm_80_mark, sm_100_mark}) {
      EXPECT_EQ(static_cast<bool>(mentions(plan.ptx(), {std::to_string(mark)})), mark == winner)
          << arch << ", " << mark;
    }
  }
}

TEST_F(ArchitectureOverloads, AnOlderCardFallsBackToTheGenericBody) {
  const jit::plan plan = mapping(where, marked({{"sm_100", adding(sm_100_mark)}})).plan();
  EXPECT_TRUE(mentions(plan.ptx(), {std::to_string(generic_mark)}));
}

}  // namespace
}  // namespace lanefold::test
