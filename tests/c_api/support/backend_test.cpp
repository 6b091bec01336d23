#include "c_api/support/backend_test.hpp"

#include <algorithm>
#include <set>

#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/framework/tuning.hpp>

namespace lanefold::test {
namespace {

// The items in each size of tile, ascending. The ABI does not tell them, so they come from the tuning.
std::vector<std::int64_t> tile_sizes(jit::backend backend, std::size_t item_bytes) {
  const auto tile = [&](const detail::tuning& tuning, int bytes_per_thread) {
    return tuning.threads * std::max<std::int64_t>(1, bytes_per_thread / static_cast<int>(item_bytes));
  };
  const detail::tuning& tiny = detail::tiny_tuning;
  const detail::tuning& card = detail::hopper_tuning;
  if (backend == jit::backend::simulator) return {tile(tiny, tiny.scan_bytes_per_thread)};
  if (backend == jit::backend::host) return {detail::host_block_items(static_cast<int>(item_bytes))};
  return {tile(card, card.min_bytes_per_thread), tile(card, card.scan_bytes_per_thread)};
}

}  // namespace

void BackendTest::SetUp() {
  if (backend() != jit::backend::cuda) return;
  if (lf_backend_check(LF_BACKEND_CUDA) != LF_OK) GTEST_SKIP() << lf_last_error();
  if (LANEFOLD_TEST_HAS_CUDA == 0) GTEST_SKIP() << "the tests were built without the CUDA toolkit";
}

jit::target BackendTest::target() {
  return {.backend = backend(), .tiny_tiles = backend() == jit::backend::simulator};
}

std::vector<std::int64_t> BackendTest::border_counts(std::size_t item_bytes) {
  const std::vector<std::int64_t> tiles = tile_sizes(backend(), item_bytes);
  std::set<std::int64_t> counts{1, 2, 3, 9, 16, 31, 33, 1000};
  if (backend() != jit::backend::host) counts.insert(33 * tiles.front() + 1);
  for (const std::int64_t tile : tiles) counts.insert({tile - 1, tile, tile + 1, 2 * tile + 1});
  return {counts.begin(), counts.end()};
}

std::vector<std::int64_t> BackendTest::deep_counts(std::size_t item_bytes) {
  const std::vector<std::int64_t> tiles = tile_sizes(backend(), item_bytes);
  std::vector<std::int64_t> counts = border_counts(item_bytes);
  counts.push_back((backend() == jit::backend::host ? 33 : 1025) * tiles.back() + 1);
  return counts;
}

std::int64_t BackendTest::several_tiles(std::size_t item_bytes) {
  return 3 * tile_sizes(backend(), item_bytes).back() + 37;
}

std::string backend_name(const testing::TestParamInfo<jit::backend>& test) {
  if (test.param == jit::backend::cuda) return "cuda";
  return test.param == jit::backend::host ? "host" : "simulator";
}

}  // namespace lanefold::test
