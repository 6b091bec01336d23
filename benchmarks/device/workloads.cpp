#include "device/workloads.hpp"

#include <utility>

namespace bench {
namespace {

using enum random_data;
using enum comparison;

// Offsets and results are both of 32 bits.
int bytes_to_describe_a_segment(segment_form form) {
  if (form == segment_form::ranges) return 8;
  return form == segment_form::offsets ? 4 : 0;
}

workload over_segments(const std::string& name, segment_shape shape, int bytes_moved, int bytes_per_segment) {
  workload job{name, 4, static_cast<double>(bytes_moved), bytes, 4};
  job.segments = shape;
  job.bytes_per_segment = bytes_per_segment;
  return job;
}

// The lengths of the runs are uniform around their mean.
workload over_keys(const std::string& algorithm, int mean_length, int bytes_moved, int bytes_per_run,
                   int outputs) {
  workload job =
      over_segments(algorithm + "/runs_of_" + std::to_string(mean_length),
                    {segment_form::keys, length_law::uniform, mean_length}, bytes_moved, bytes_per_run);
  job.outputs = outputs;
  job.shared_runner = algorithm + "/i32";
  return job;
}

workload histogram(const std::string& name, int sample_bytes, random_data samples, int bins,
                   random_data edges = none) {
  workload job{name, sample_bytes, static_cast<double>(sample_bytes), samples, 4, bitwise, edges};
  job.bins = bins;
  return job;
}

workload running_as(const std::string& runner, workload job) {
  job.shared_runner = runner;
  return job;
}

void add_sorts(std::vector<workload>& all) {
  all.insert(all.end(), {{"radix_sort/u32", 4, 8, bytes, 4},
                         {"radix_sort/u32_with_u32", 4, 16, bytes, 4, bitwise, own_indices, 2},
                         {"radix_sort/u64", 8, 16, bytes, 8},
                         {"radix_sort/u64_with_u32", 8, 24, bytes, 8, bitwise, own_indices, 2},
                         {"radix_sort/f32_normal", 4, 8, normal_f32, 4},
                         {"radix_sort/f64_normal", 8, 16, normal_f64, 8},
                         running_as("radix_sort/u64",
                                    {"radix_sort/u64_below_a_million", 8, 16, below_a_million_u64, 8})});
  const std::pair<std::string, random_data> distributions[] = {
      {"zipf", zipf},           {"sorted", own_indices},        {"reversed", descending},
      {"all_equal", all_equal}, {"few_values", sixteen_values}, {"one_hot_bucket", one_hot_bucket}};
  for (const auto& [name, keys] : distributions) {
    all.push_back(running_as("radix_sort/u32", {"radix_sort/u32/" + name, 4, 8, keys, 4}));
    all.push_back(running_as("radix_sort/u32_with_u32",
                             {"radix_sort/u32_with_u32/" + name, 4, 16, keys, 4, bitwise, own_indices, 2}));
  }
  all.insert(
      all.end(),
      {{"merge_sort/u32", 4, 8, bytes, 4},
       {"merge_sort/u64_with_u32", 8, 24, bytes, 8, bitwise, own_indices, 2},
       {"arg_sort/u64", 8, 12, bytes, 4, bitwise, own_indices},
       over_segments("segmented_sort/short", {segment_form::offsets, length_law::uniform, 32}, 8, 4),
       over_segments("segmented_sort/long", {segment_form::offsets, length_law::uniform, 1 << 16}, 8, 4)});
  for (const int length : {8, 32, 1024, 4096}) {
    const std::string name = "segmented_sort/rows_of_" + std::to_string(length);
    all.push_back(running_as("segmented_sort/rows",
                             over_segments(name, {segment_form::rows, length_law::equal, length}, 8, 0)));
  }
}

std::vector<workload> list_workloads() {
  std::vector<workload> all = {
      // name, item bytes, bytes moved, x, result bytes, check, y, outputs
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
      {"scan/zip_affine", 4, 16, signs, 4, close_floats, f32, 2},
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
      {"reduce/zip_dot_f32", 4, 8, f32, 4, close_floats, f32},
      {"reduce/reverse_i32", 4, 4, bytes, 4},
      {"reduce/i32_misaligned", 4, 4, bytes, 4},
      {"reduce/i8_misaligned", 1, 1, bytes, 1},
      {"reduce/transform_u8_to_i32", 1, 1, bytes, 4},
      {"reduce/transform_f16_to_f32", 2, 2, f16, 4, close_floats},
      {"reduce/transform_f32_to_moments", 4, 4, f32, 16},
      {"reduce/ordered_affine", 8, 8, affine_maps, 8, close_floats},

      {"transform/i8", 1, 2, bytes, 1},
      {"transform/f32", 4, 8, f32, 4},
      {"transform/binary_f32", 4, 12, f32, 4, bitwise, f32},
      {"transform/zip_f32", 4, 12, f32, 4, bitwise, f32},
      {"transform/reverse_i32", 4, 8, bytes, 4},
      {"transform/reverse_i8", 1, 2, bytes, 1},
      {"transform/permutation_i32", 4, 12, bytes, 4, bitwise, nearby_indices},
      {"transform/struct_32_bytes", 32, 64, f32, 32},

      {"select/half_of_i32", 4, 6, bytes, 4},
      {"select/half_of_u8", 1, 1.5, bytes, 1},
      {"partition/i32", 4, 8, bytes, 4, bitwise, none, 2},
      {"three_way_partition/i32", 4, 8, bytes, 4, bitwise, none, 3},
      {"lower_bound/u32", 4, 8, bytes, 4, bitwise, ascending},
      {"arg_min/f32", 4, 4, fractions, 4},
      {"for_each/scatter_i32", 4, 8, nearby_indices, 4},
      {"future_count/scan_i32", 4, 8, bytes, 4},

      // name, sample bytes, samples, bins, edges
      histogram("histogram/u8_256_bins", 1, bytes, 256),
      histogram("histogram/f32_4096_bins", 4, fractions, 4096),
      histogram("histogram/f32_by_edges", 4, fractions, uneven_bins, uneven_edges),

      over_segments("scan_by_key/i32", {segment_form::keys, length_law::uniform, 16}, 12, 0),
  };
  add_sorts(all);
  for (const int length : {2, 16, 1000}) {
    // algorithm, length, bytes moved per item, and per run, outputs
    all.push_back(over_keys("reduce_by_key", length, 8, 8, 2));
    all.push_back(over_keys("run_length_encode", length, 4, 8, 2));
    all.push_back(over_keys("unique", length, 4, 4, 1));
    all.push_back(over_keys("unique_by_key", length, 4, 12, 2));  // Only each run's first item must be read.
  }
  for (const segmented_case& each : segmented_cases()) {
    const int described = bytes_to_describe_a_segment(each.shape.form);
    all.push_back(over_segments(each.reduce_name(), each.shape, 4, described + 4));
    all.push_back(over_segments(each.scan_name(), each.shape, 8, described));
  }
  return all;
}

}  // namespace

const std::vector<workload>& workloads() {
  static const std::vector<workload> all = list_workloads();
  return all;
}

const std::vector<segmented_case>& segmented_cases() {
  using enum length_law;
  static const std::vector<segmented_case> all = {
      {"length_4", {segment_form::offsets, equal, 4}},
      {"length_16", {segment_form::offsets, equal, 16}},
      {"length_32", {segment_form::offsets, equal, 32}},
      {"length_256", {segment_form::offsets, equal, 256}},
      {"length_4096", {segment_form::offsets, equal, 4096}},
      {"length_2^16", {segment_form::offsets, equal, 1 << 16}},
      {"length_2^24", {segment_form::offsets, equal, 1 << 24}},
      {"power_law", {segment_form::offsets, power_law}},
      {"mostly_empty", {segment_form::offsets, mostly_empty, 16}},
      {"ranges", {segment_form::ranges, uniform, 256}},
      {"rows_of_16", {segment_form::rows, equal, 16}},
      {"rows_of_4096", {segment_form::rows, equal, 4096}},
      {"256_columns", {segment_form::columns, equal, 256}},
      {"3_columns", {segment_form::columns, equal, 3}},
  };
  return all;
}

}  // namespace bench
