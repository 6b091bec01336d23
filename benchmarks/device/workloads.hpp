// The jobs that are timed on the GPU. Each has several contenders, which must all give the same result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

// Floats are random multiples of a quarter in [-2, 2], so their sums are exact in any bracketing.
// Nearby indices shuffle each 256 items, so that a gather needs no more than the fewest bytes.
enum class random_data { bytes, f16, f32, f64, signs, affine_maps, nearby_indices };

enum class comparison { bitwise, close_floats };

struct workload {
  std::string name;
  int item_bytes;   // Of the array by whose size a run is named.
  int bytes_moved;  // Per item: the fewest that the job must read and write.
  random_data x;
  int result_bytes;  // Per result in `out`, and in `second_out` if the workload has two outputs.
  comparison check = comparison::bitwise;
  random_data y = random_data::f32;
  bool has_two_outputs = false;

  [[nodiscard]] bool is_reduce() const { return name.starts_with("reduce"); }
  [[nodiscard]] bool runs_at_10_gib() const {
    return name == "scan/i32" || name == "reduce/i32" || name == "transform/f32";
  }
};

const std::vector<workload>& workloads();

// Device memory for one run. Every array has room for one item more than `count`.
struct operands {
  std::int64_t count;
  void* x_bytes;
  void* y_bytes;
  void* out_bytes;
  void* second_out_bytes;
  void* peer_scratch;
  std::size_t peer_scratch_bytes;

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
};

}  // namespace bench
