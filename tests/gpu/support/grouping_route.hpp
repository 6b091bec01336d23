// As route.hpp, for the algorithms that put items in groups: segments, selection and histograms. They are
// apart so that only one program has to compile them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "gpu/support/route.hpp"

namespace lanefold::test {

// Spans of device memory.
using words_in = std::span<const std::uint32_t>;
using indices_in = std::span<const std::int64_t>;

struct group_sizes {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t segments;
  std::int64_t bins;

  [[nodiscard]] std::int64_t items() const { return rows * columns; }
};

class grouping_route {
 public:
  grouping_route() = default;
  grouping_route(const grouping_route&) = delete;
  grouping_route& operator=(const grouping_route&) = delete;
  virtual ~grouping_route() = default;

  // ---- Jobs of one launch, whose tiles meet in tagged scratch

  virtual void select_odd(words_in in, std::uint32_t* out, std::int64_t* out_count, call how) const = 0;
  virtual void running_sum_of_first(const std::int64_t* count, words_in in, std::uint32_t* out,
                                    call how) const = 0;
  virtual void sum_by_offsets(words_in in, indices_in offsets, std::uint32_t* out, call how) const = 0;

  // ---- Jobs of several launches, which pass results on in plain scratch

  virtual void sum_by_ranges(words_in in, indices_in begins, indices_in ends, std::uint32_t* out,
                             call how) const = 0;
  virtual void running_sum_down_columns(words_in in, std::int64_t columns, std::uint32_t* out,
                                        call how) const = 0;
  // Atomics cannot count in doubles, so this takes scratch and all three launches.
  virtual void histogram_by_edges(words_in in, words_in edges, double* out, call how) const = 0;

  // Enough for any of the above.
  [[nodiscard]] virtual std::size_t scratch_bytes(const group_sizes& sizes) const = 0;

  // out[i] = values[indices[i]]
  virtual void gather(words_in values, indices_in indices, std::uint32_t* out, call how) const = 0;

  // ---- Jobs whose items are the numbers from zero up to `count`

  virtual void sum_indices_by_offsets(std::int64_t count, indices_in offsets, std::uint64_t* out,
                                      call how) const = 0;
  // Stores the count_digest of each.
  virtual void select_positive_indices(std::int64_t count, std::uint8_t* digests, std::int64_t* out_count,
                                       call how) const = 0;
  // The bins begin at zero.
  virtual void histogram_of_indices(std::int64_t count, std::int64_t bin_width, std::span<std::int64_t> out,
                                    call how) const = 0;
};

std::unique_ptr<grouping_route> make_template_grouping_route();
std::unique_ptr<grouping_route> make_c_abi_grouping_route();

}  // namespace lanefold::test
