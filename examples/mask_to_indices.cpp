// Lists the positions at which a mask is set, like numpy.flatnonzero: a scan ranks the set items, and a
// scatter puts each position at its rank.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

namespace {

using byte_mask = std::vector<std::uint8_t>;  // Each item is 0 or 1.
using index_list = std::vector<std::int64_t>;

index_list set_positions(const byte_mask& mask) {
  const lf::host_backend cpu;
  const std::int64_t count = std::ssize(mask);

  index_list ranks(count);
  std::int64_t set_count = 0;
  lf::exclusive_scan(cpu, mask.data(), ranks.data(), count, lf::plus{}, 0, lf::total(&set_count));

  // Clear items go behind the set ones, so that no two items are written to one place.
  const lf::counting_iterator<std::int64_t> positions(0);
  const auto place = [=](const auto& item) -> std::int64_t {
    const auto [is_set, rank, position] = item;
    return is_set ? rank : set_count + (position - rank);
  };
  const lf::transform_iterator places(lf::zip_iterator(mask.data(), ranks.data(), positions), place);

  index_list indices(count);
  lf::transform(cpu, positions, lf::permutation_iterator(indices.data(), places), count, lf::identity{});
  indices.resize(set_count);
  return indices;
}

index_list serial_set_positions(const byte_mask& mask) {
  index_list indices;
  for (std::int64_t i = 0; i < std::ssize(mask); ++i) {
    if (mask[i]) indices.push_back(i);
  }
  return indices;
}

}  // namespace

int main() {
  std::mt19937 random;
  std::bernoulli_distribution one_in_ten(0.1);
  byte_mask mask(1'000'000);
  for (std::uint8_t& item : mask) item = one_in_ten(random);

  const index_list indices = set_positions(mask);

  if (indices != serial_set_positions(mask)) {
    std::cerr << "The indices differ from a serial loop's.\n";
    return EXIT_FAILURE;
  }
  std::cout << indices.size() << " of " << mask.size() << " items are set.\n";
  return EXIT_SUCCESS;
}
