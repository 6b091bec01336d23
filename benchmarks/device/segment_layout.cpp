#include "device/segment_layout.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace bench {
namespace {

using std::int32_t, std::int64_t;

int64_t draw_below(int64_t limit, std::mt19937_64& random) { return static_cast<int64_t>(random() % limit); }

int64_t draw_around(int64_t mean, std::mt19937_64& random) { return 1 + draw_below(2 * mean - 1, random); }

int64_t draw_length(length_law law, int64_t mean, std::mt19937_64& random) {
  constexpr int64_t longest_by_power_law = 1 << 24;
  constexpr int64_t segments_per_filled_one = 100;
  switch (law) {
    case length_law::equal:
      break;
    case length_law::uniform:
      return draw_around(mean, random);
    case length_law::power_law:
      return longest_by_power_law / (1 + draw_below(longest_by_power_law, random));
    case length_law::mostly_empty:
      if (draw_below(segments_per_filled_one, random) != 0) return 0;
      return draw_around(mean * segments_per_filled_one, random);
  }
  return mean;
}

}  // namespace

std::vector<int32_t> offsets_of(const segment_shape& shape, int64_t count) {
  const int64_t mean = shape.form == segment_form::columns ? count / shape.size : shape.size;
  std::mt19937_64 random;
  std::vector<int32_t> offsets = {0};
  while (offsets.back() < count) {
    const int64_t end = offsets.back() + draw_length(shape.lengths, mean, random);
    offsets.push_back(static_cast<int32_t>(std::min(end, count)));
  }
  return offsets;
}

ranges shuffled_ranges(const std::vector<int32_t>& offsets) {
  std::vector<std::size_t> order(offsets.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64{});
  ranges shuffled;
  for (const std::size_t segment : order) {
    shuffled.begins.push_back(offsets[segment]);
    shuffled.ends.push_back(offsets[segment + 1]);
  }
  return shuffled;
}

}  // namespace bench
