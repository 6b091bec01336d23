// Variants of the device's tuning, from the command line.
#pragma once

#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <lanefold/algorithms/framework/tuning.hpp>

namespace bench {

using lanefold::detail::tuning;

struct tuning_variant {
  std::string name;
  tuning values;
};

inline int tuning::* tuning_field(const std::string& name) {
  static const std::map<std::string, int tuning::*> fields = {
      {"threads", &tuning::threads},
      {"max_tile_bytes", &tuning::max_tile_bytes},
      {"scan_bytes_per_thread", &tuning::scan_bytes_per_thread},
      {"min_bytes_per_thread", &tuning::min_bytes_per_thread},
      {"reduce_packets", &tuning::reduce_packets},
      {"reduce_bytes_per_thread", &tuning::reduce_bytes_per_thread},
      {"transform_bytes_per_thread", &tuning::transform_bytes_per_thread},
      {"flagged_bytes_per_thread", &tuning::flagged_bytes_per_thread},
      {"segment_chunks", &tuning::segment_chunks},
      {"packed_bytes_per_thread", &tuning::packed_bytes_per_thread},
      {"search_tree_bytes", &tuning::search_tree_bytes},
      {"column_scan_bytes_per_thread", &tuning::column_scan_bytes_per_thread},
      {"column_reduce_bytes_per_thread", &tuning::column_reduce_bytes_per_thread},
      {"column_prefetch_bytes", &tuning::column_prefetch_bytes},
      {"serial_column_rows", &tuning::serial_column_rows},
      {"least_row_bytes", &tuning::least_row_bytes},
      {"least_row_packets", &tuning::least_row_packets},
      {"row_packets", &tuning::row_packets},
      {"filling_tiles", &tuning::filling_tiles},
      {"prefetch_bytes", &tuning::prefetch_bytes},
      {"fan_out_bits", &tuning::fan_out_bits},
  };
  if (!fields.contains(name)) throw std::invalid_argument("the tuning has no field '" + name + "'");
  return fields.at(name);
}

// Each of `variants` with each value of `sweep`, which reads "field=value,value,...".
inline std::vector<tuning_variant> vary(const std::vector<tuning_variant>& variants,
                                        const std::string& sweep) {
  std::istringstream text(sweep);
  std::string field;
  std::getline(text, field, '=');
  std::vector<tuning_variant> varied;
  for (std::string value; std::getline(text, value, ',');) {
    for (tuning_variant variant : variants) {
      variant.values.*tuning_field(field) = std::stoi(value);
      variant.name.append(",").append(field).append("=").append(value);
      varied.push_back(variant);
    }
  }
  if (varied.empty()) throw std::invalid_argument("a sweep reads field=value,value,..., not '" + sweep + "'");
  return varied;
}

}  // namespace bench
