#include "gpu/support/grouping_workload.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace lanefold::test {
namespace {

using std::int64_t, std::uint32_t, std::vector;

// Small items make the totals in plain scratch look like the tags of a stream's first few hundred launches.
constexpr uint32_t item_values = 16;

constexpr uint32_t unwritten = 0xffff'ffff;

template <class Item>
void mark_unwritten(const device_array<Item>& array, cudaStream_t stream) {
  must(cudaMemsetAsync(array.data(), 0xff, array.items().size_bytes(), stream));
}

template <class Item>
vector<Item> draw_ascending(int64_t count, int64_t most, std::minstd_rand& random) {
  vector<Item> items(count);
  for (Item& item : items) item = static_cast<Item>(random() % (most + 1));
  std::sort(items.begin(), items.end());
  return items;
}

vector<uint32_t> sums_of_ranges(const vector<uint32_t>& items, const int64_t* begins, const int64_t* ends,
                                int64_t count) {
  vector<uint32_t> sums(count);
  for (int64_t range = 0; range < count; ++range) {
    sums[range] = std::accumulate(items.begin() + begins[range], items.begin() + ends[range], 0U);
  }
  return sums;
}

vector<uint32_t> sums_down_columns(vector<uint32_t> items, int64_t columns) {
  for (int64_t index = columns; index < std::ssize(items); ++index) items[index] += items[index - columns];
  return items;
}

vector<double> counts_between(const vector<uint32_t>& edges, const vector<uint32_t>& items) {
  vector<double> of_value(item_values);
  for (const uint32_t item : items) ++of_value[item];
  vector<double> counts(edges.size() - 1);
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    counts[bin] = std::accumulate(of_value.begin() + edges[bin], of_value.begin() + edges[bin + 1], 0.0);
  }
  return counts;
}

}  // namespace

grouping_workload::grouping_workload(const group_sizes& sizes) : sizes_(sizes) {}

grouping_workload::inputs grouping_workload::draw_inputs(uint32_t seed) const {
  std::minstd_rand random(seed + 1);
  inputs drawn;

  // From no odd items to nothing else, so that a future count goes from zero to its bound.
  const uint32_t odd_eighths = seed * 5 % 9;
  drawn.items.resize(sizes_.items());
  for (uint32_t& item : drawn.items) {
    const auto even = static_cast<uint32_t>(random() % (item_values / 2) * 2);
    item = random() % 8 < odd_eighths ? even + 1 : even;
  }

  drawn.offsets = draw_ascending<int64_t>(sizes_.segments + 1, sizes_.items(), random);
  drawn.edges = draw_ascending<uint32_t>(sizes_.bins + 1, item_values, random);

  // Most of these are cut between warps.
  constexpr int64_t longest_range = 5'000;
  for (int64_t range = 0; range < sizes_.segments; ++range) {
    const auto begin = static_cast<int64_t>(random() % sizes_.items());
    const auto length = static_cast<int64_t>(random() % longest_range);
    drawn.begins.push_back(begin);
    drawn.ends.push_back(std::min(begin + length, sizes_.items()));
  }
  return drawn;
}

void grouping_workload::write_inputs(uint32_t seed, cudaStream_t stream) {
  latest_ = draw_inputs(seed);
  items_.write(latest_.items, stream);
  offsets_.write(latest_.offsets, stream);
  begins_.write(latest_.begins, stream);
  ends_.write(latest_.ends, stream);
  edges_.write(latest_.edges, stream);

  for (const auto* words : {&kept_, &kept_sums_, &offset_sums_, &range_sums_, &column_sums_}) {
    mark_unwritten(*words, stream);
  }
  mark_unwritten(kept_count_, stream);
  mark_unwritten(bin_counts_, stream);
}

void grouping_workload::select_and_scan(const grouping_route& jobs, call how) {
  jobs.select_odd(items_.items(), kept_.data(), kept_count_.data(), how);
  jobs.running_sum_of_first(kept_count_.data(), kept_.items(), kept_sums_.data(), how);
}

void grouping_workload::fold_groups(const grouping_route& jobs, call how) {
  jobs.sum_by_ranges(items_.items(), begins_.items(), ends_.items(), range_sums_.data(), how);
  jobs.sum_by_offsets(items_.items(), offsets_.items(), offset_sums_.data(), how);
  jobs.histogram_by_edges(items_.items(), edges_.items(), bin_counts_.data(), how);
  jobs.running_sum_down_columns(items_.items(), sizes_.columns, column_sums_.data(), how);
}

testing::AssertionResult grouping_workload::selection_was_right(cudaStream_t stream) const {
  vector<uint32_t> kept(sizes_.items(), unwritten);
  vector<uint32_t> sums(sizes_.items(), unwritten);
  const auto is_odd = [](uint32_t item) { return item % 2 == 1; };
  const auto kept_end = std::copy_if(latest_.items.begin(), latest_.items.end(), kept.begin(), is_odd);
  std::partial_sum(kept.begin(), kept_end, sums.begin());

  if (auto count = kept_count_.holds({kept_end - kept.begin()}, stream); !count)
    return count << " in the count";
  if (auto items = kept_.holds(kept, stream); !items) return items << " in the selection";
  return kept_sums_.holds(sums, stream) << " in the selection's scan";
}

testing::AssertionResult grouping_workload::groups_were_right(cudaStream_t stream) const {
  const auto& [items, offsets, begins, ends, edges] = latest_;
  const vector<uint32_t> by_ranges = sums_of_ranges(items, begins.data(), ends.data(), sizes_.segments);
  const vector<uint32_t> by_offsets =
      sums_of_ranges(items, offsets.data(), offsets.data() + 1, sizes_.segments);

  if (auto sums = range_sums_.holds(by_ranges, stream); !sums) return sums << " in the ranges' sums";
  if (auto sums = offset_sums_.holds(by_offsets, stream); !sums) return sums << " in the sums by offsets";
  if (auto bins = bin_counts_.holds(counts_between(edges, items), stream); !bins)
    return bins << " in the histogram";
  return column_sums_.holds(sums_down_columns(items, sizes_.columns), stream) << " in the columns' scan";
}

}  // namespace lanefold::test
