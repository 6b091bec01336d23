// The fixture of every test that runs on all three back ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <lanefold/jit.hpp>

#include "c_api/support/checks.hpp"
#include "c_api/support/memory.hpp"
#include "c_api/support/oracle.hpp"

namespace lanefold::test {

class BackendTest : public testing::TestWithParam<jit::backend> {
 public:
  [[nodiscard]] static jit::backend backend() { return GetParam(); }

  // The simulator gets tiny tiles, so that small inputs reach every level of the look-back tree.
  [[nodiscard]] static jit::target target();

  // Ascending from 1: around a packet, a warp and each size of tile, and past one node of the look-back tree.
  [[nodiscard]] static std::vector<std::int64_t> border_counts(std::size_t item_bytes);

  // Those, and one past 1025 tiles; or past 33 on the host, which has no tree.
  [[nodiscard]] static std::vector<std::int64_t> deep_counts(std::size_t item_bytes);

  // A few tiles and a ragged tail.
  [[nodiscard]] static std::int64_t several_tiles(std::size_t item_bytes = 4);

  template <class Item>
  [[nodiscard]] static array<Item> blank(std::int64_t count, std::size_t offset = 0) {
    return {backend(), count, offset};
  }

  template <class Item>
  [[nodiscard]] static array<Item> upload(const std::vector<Item>& items, std::size_t offset = 0) {
    array<Item> copy = blank<Item>(std::ssize(items), offset);
    copy.write(items);
    return copy;
  }

 protected:
  void SetUp() override;
};

inline auto all_backends() {
  return testing::Values(jit::backend::cuda, jit::backend::host, jit::backend::simulator);
}

std::string backend_name(const testing::TestParamInfo<jit::backend>& test);

}  // namespace lanefold::test

// Declares a suite whose cases are named Suite.Case/cuda, Suite.Case/host and Suite.Case/simulator.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define LANEFOLD_BACKEND_SUITE(Suite)  \
  class Suite : public BackendTest {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, all_backends(), backend_name)
// NOLINTEND(bugprone-macro-parentheses)
