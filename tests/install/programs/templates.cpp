#include <array>
#include <cstdlib>

#include <lanefold/scan.hpp>

#if !defined(_OPENMP)
#error "Without OpenMP, the host back end would run on one thread"
#endif

int main() {
  const std::array items{3, 1, 4};
  std::array<int, 3> sums{};
  lanefold::inclusive_scan(lanefold::host_backend{}, items.data(), sums.data(), 3);
  return sums == std::array{3, 4, 8} ? EXIT_SUCCESS : EXIT_FAILURE;
}
