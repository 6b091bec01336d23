#include <array>
#include <cstdlib>

#include <lanefold/jit.hpp>

namespace jit = lanefold::jit;

int main() {
  const jit::buffer<const int> in;
  const jit::buffer<int> out;
  const auto larger = jit::make_op<int>("[](int a, int b) { return a > b ? a : b; }");
  const jit::plan scan = jit::build_inclusive_scan({jit::backend::host}, in, out, larger);

  const std::array items{3, 1, 4};
  std::array<int, 3> maxima{};
  scan.compute(3, {in.bind(items.data(), 3), out.bind(maxima.data(), 3)});
  return maxima == std::array{3, 3, 4} ? EXIT_SUCCESS : EXIT_FAILURE;
}
