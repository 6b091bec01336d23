// The seeds of the random tests.
#pragma once

#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace lanefold::test {

// `usual` seeds from 0. LANEFOLD_TEST_SEED_FACTOR asks for that many times as many, and LANEFOLD_TEST_SEED
// for just the one that a failure has named.
inline std::vector<unsigned> seeds(unsigned usual) {
  if (const char* only = std::getenv("LANEFOLD_TEST_SEED")) return {static_cast<unsigned>(std::stoul(only))};
  const char* factor = std::getenv("LANEFOLD_TEST_SEED_FACTOR");
  std::vector<unsigned> all(usual * (factor == nullptr ? 1 : std::stoul(factor)));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace lanefold::test
