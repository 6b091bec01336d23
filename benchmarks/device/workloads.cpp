#include "device/workloads.hpp"

namespace bench {

const std::vector<workload>& workloads() {
  using enum random_data;
  using enum comparison;
  static const std::vector<workload> all = {
      // name, item bytes, bytes moved, data, result bytes
      {"scan/i8", 1, 2, bytes, 1},
      {"scan/i16", 2, 4, bytes, 2},
      {"scan/i32", 4, 8, bytes, 4},
      {"scan/i64", 8, 16, bytes, 8},
      {"scan/f16", 2, 4, f16, 2},
      {"scan/f32", 4, 8, f32, 4},
      {"scan/f64", 8, 16, f64, 8},
      {"scan/i32_user_op", 4, 8, bytes, 4},
      {"scan/i32_misaligned", 4, 8, bytes, 4},
      {"scan/affine_8_bytes", 8, 16, affine_maps, 8, close_floats},
      {"scan/struct_12_bytes", 12, 24, f32, 12},
      {"scan/struct_32_bytes", 32, 64, f32, 32},
      {"scan/zip_affine", 4, 16, signs, 4, close_floats, f32, true},
      {"scan/reverse_i32", 4, 8, bytes, 4},
      {"scan/transform_u8_to_i32", 4, 5, bytes, 4},
      {"scan/permutation_i32", 4, 12, bytes, 4, bitwise, nearby_indices},
      {"scan/log_add_exp", 4, 8, f32, 4, close_floats},

      {"reduce/i8", 1, 1, bytes, 1},
      {"reduce/i32", 4, 4, bytes, 4},
      {"reduce/f32", 4, 4, f32, 4},
      {"reduce/f64", 8, 8, f64, 8},
      {"reduce/struct_12_bytes", 12, 12, f32, 12},
      {"reduce/struct_16_bytes", 16, 16, f32, 16},
      {"reduce/struct_32_bytes", 32, 32, f32, 32},
      {"reduce/zip_dot_f32", 4, 8, f32, 4, close_floats},
      {"reduce/reverse_i32", 4, 4, bytes, 4},
      {"reduce/i32_misaligned", 4, 4, bytes, 4},
      {"reduce/i8_misaligned", 1, 1, bytes, 1},
      {"reduce/transform_u8_to_i32", 1, 1, bytes, 4},
      {"reduce/transform_f16_to_f32", 2, 2, f16, 4, close_floats},
      {"reduce/transform_f32_to_moments", 4, 4, f32, 16},
      {"reduce/ordered_affine", 8, 8, affine_maps, 8, close_floats},

      {"transform/i8", 1, 2, bytes, 1},
      {"transform/f32", 4, 8, f32, 4},
      {"transform/binary_f32", 4, 12, f32, 4},
      {"transform/zip_f32", 4, 12, f32, 4},
      {"transform/reverse_i32", 4, 8, bytes, 4},
      {"transform/reverse_i8", 1, 2, bytes, 1},
      {"transform/permutation_i32", 4, 12, bytes, 4, bitwise, nearby_indices},
      {"transform/struct_32_bytes", 32, 64, f32, 32},
  };
  return all;
}

}  // namespace bench
