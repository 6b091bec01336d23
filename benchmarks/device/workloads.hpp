// The jobs that are timed on the GPU. Each has several contenders, which must all give the same result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "device/segment_layout.hpp"

namespace bench {

// The floats of f16, f32 and f64 are random multiples of a quarter in [-2, 2], so their sums are exact in any
// bracketing.
enum class random_data {
  none,
  bytes,
  f16,
  f32,
  f64,
  signs,
  affine_maps,
  nearby_indices,  // They shuffle each 256 items, so that a gather needs no more than the fewest bytes.
  fractions,       // Multiples of 2^-24 in [0, 1), so that no rounding decides a sample's bin.
  uneven_edges,    // Of `uneven_bins` bins from 0 to 1.
  ascending,       // The first `sorted_count` are in order, and spread over all 32 bits.
  own_indices,     // 0, 1, 2, ...
  // The keys of sorts.
  normal_f32,
  normal_f64,
  below_a_million_u64,
  zipf,  // Each power of two, up to 2^28, has as many keys.
  descending,
  all_equal,
  sixteen_values,
  one_hot_bucket,  // All but one in a hundred share their top sixteen bits.
};

inline constexpr int uneven_bins = 256;
inline constexpr int sorted_count = 1 << 20;

enum class comparison { bitwise, close_floats };

struct workload {
  std::string name;
  int item_bytes;      // Of the array by whose size a run is named.
  double bytes_moved;  // Per item: the fewest that the job must read and write.
  random_data x;
  int result_bytes;  // Per result in each output.
  comparison check = comparison::bitwise;
  random_data y = random_data::none;
  int outputs = 1;
  segment_shape segments{};
  int bytes_per_segment = 0;  // What the job must move besides `bytes_moved`.
  int bins = 0;
  std::string shared_runner{};  // Workloads that differ only in their data have one runner, of this name.

  [[nodiscard]] const std::string& runner_name() const {
    return shared_runner.empty() ? name : shared_runner;
  }
  [[nodiscard]] bool is_reduce() const { return name.starts_with("reduce/"); }
  [[nodiscard]] bool is_sort() const { return name.find("_sort/") != std::string::npos; }
  [[nodiscard]] bool runs_at_every_size() const {
    if (is_sort())
      return name == "radix_sort/u32" || name == "radix_sort/u32_with_u32" || name == "radix_sort/f32_normal";
    return is_reduce() || name.starts_with("scan/") || name.starts_with("transform/") || name == "copy/i32";
  }
  [[nodiscard]] bool runs_at_10_gib() const {
    return name == "scan/i32" || name == "reduce/i32" || name == "transform/f32" || name == "copy/i32";
  }
};

const std::vector<workload>& workloads();

// Each case gives two workloads, so that contenders need code only for each form of segments.
struct segmented_case {
  std::string name;
  segment_shape shape;

  [[nodiscard]] std::string reduce_name() const { return "segmented_reduce/" + name; }
  [[nodiscard]] std::string scan_name() const { return "segmented_scan/" + name; }
};

const std::vector<segmented_case>& segmented_cases();

// One run's segments in every form. The arrays are in device memory.
struct segment_operands {
  std::int64_t count = 0;
  std::int64_t length = 0;                // Of the first, which is that of every row or column.
  const std::int32_t* offsets = nullptr;  // One more than `count`.
  const std::int32_t* begins = nullptr;   // These two are shuffled if the form is `ranges`.
  const std::int32_t* ends = nullptr;
  const std::int32_t* keys = nullptr;  // The number of each item's segment.
};

// Device memory for one run. Every array of items has room for one more than `count`.
struct operands {
  std::int64_t count;
  void* x_bytes;
  void* y_bytes;
  void* out_bytes;
  void* second_out_bytes;
  void* third_out_bytes;
  std::int64_t* out_counts;          // Room for two.
  const std::int64_t* future_count;  // It holds `short_count()`.
  segment_operands segments;
  void* peer_scratch;
  std::size_t peer_scratch_bytes;

  // Less than the bound, so that a call which ignored its future count would be caught.
  [[nodiscard]] std::int64_t short_count() const { return count - 1; }

  template <class T>
  [[nodiscard]] const T* x() const {
    return static_cast<const T*>(x_bytes);
  }
  template <class T>
  [[nodiscard]] const T* y() const {
    return static_cast<const T*>(y_bytes);
  }
  template <class T>
  [[nodiscard]] T* out() const {
    return static_cast<T*>(out_bytes);
  }
  template <class T>
  [[nodiscard]] T* second_out() const {
    return static_cast<T*>(second_out_bytes);
  }
  template <class T>
  [[nodiscard]] T* third_out() const {
    return static_cast<T*>(third_out_bytes);
  }
};

}  // namespace bench
