// A scan or reduce down columns on CPU threads. A strip of neighbouring columns goes down together, so that
// memory is read along rows. Where strips are few and long, their chunks take turns as a scan's blocks do.
#pragma once

#include <lanefold/algorithms/columns/job.hpp>
#include <lanefold/algorithms/fold_host.hpp>

namespace lanefold::detail {

struct column_strip {
  int64 first_column;  // Counted through all matrices.
  int64 first_item;
  int columns;
};

template <class T>
struct strip_sums {
  static constexpr int max_columns = clamped<int>(4096 / sizeof(T), 8, 256);

  packet<T, max_columns> values;
  bool exist = false;

  void start_from(const partial<T>& start, int columns) {
    exist = start.exists;
    for (int column = 0; column < columns; ++column) values[column] = start.value;
  }

  // Carries the sums through some rows of a strip, which a scan writes out on the way.
  template <fold_kind Kind, class Folder, class Out>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): no store can change a copy
  void carry_down(const Folder folder, const Out out, const column_strip strip, index_range rows,
                  int64 width) {
    for (int64 row = rows.first; row < rows.end; ++row, exist = true) {
      const int64 first = strip.first_item + row * width;
      const bool has_sums = exist;
      for (int column = 0; column < strip.columns; ++column) {
        const T item = folder.item(first + column);
        const T next = has_sums ? folder.combine(values[column], item) : item;
        if constexpr (Kind != fold_kind::reduce) {
          access::write(out, first + column, Kind == fold_kind::exclusive_scan ? values[column] : next);
        }
        values[column] = next;
      }
    }
  }

  template <class Folder>
  void append(const strip_sums& later, const Folder& folder, int columns) {
    for (int column = 0; column < columns; ++column) {
      values[column] = exist ? folder.combine(values[column], later.values[column]) : later.values[column];
    }
    exist = true;
  }

  template <class Out>
  void write(const Out& out, const column_strip& strip) const {
    for (int column = 0; column < strip.columns; ++column) {
      access::write(out, strip.first_column + column, values[column]);
    }
  }
};

template <class T, fold_kind Kind, class... Parts>
void run_on_host(const segmented_job<T, Kind, column_segments, Parts...>& job, const host_call& call) {
  if (call.count == 0) return;
  const int64 length = job.segments.length;
  const int64 width = job.segments.width;
  const int64 strip_columns = smaller<int64>(width, strip_sums<T>::max_columns);
  const int64 strips_across = divide_up(width, strip_columns);
  const int64 strips = call.count / length / width * strips_across;
  const auto strip_at = [&](int64 index) {
    const int64 matrix = index / strips_across;
    const int64 column = index % strips_across * strip_columns;
    return column_strip{matrix * width + column, matrix * length * width + column,
                        static_cast<int>(smaller(strip_columns, width - column))};
  };
  const auto folder = make_host_folder<T>(job.in, job.op);
  const partial<T> start = start_on_host<T>(job.init);

  constexpr int64 strips_for_all_threads = 64;
  const int64 chunk_rows = divide_up(host_block_items(sizeof(T)), strip_columns);
  if (length <= chunk_rows || strips >= strips_for_all_threads) {
    const auto do_strips = [&](const host_block& block, turnstile&) {
      strip_sums<T> sums;
      for (int64 index = block.first; index < block.end; ++index) {
        const column_strip strip = strip_at(index);
        sums.start_from(start, strip.columns);
        sums.template carry_down<Kind>(folder, job.out, strip, {0, length}, width);
        if constexpr (Kind == fold_kind::reduce) sums.write(job.out, strip);
      }
    };
    return for_each_block(call.with_count(strips), divide_up(chunk_rows, length), block_order::any,
                          do_strips);
  }

  const int64 chunks = divide_up(length, chunk_rows);
  strip_sums<T> carry;
  const auto do_chunk = [&](const host_block& block, turnstile& turns) {
    const column_strip strip = strip_at(block.index / chunks);
    const int64 first_row = block.index % chunks * chunk_rows;
    const index_range rows{first_row, smaller(first_row + chunk_rows, length)};
    strip_sums<T> totals;
    totals.template carry_down<fold_kind::reduce>(folder, job.out, strip, rows, width);

    if (!turns.wait(block.index)) return;
    if (rows.first == 0) carry.start_from(start, strip.columns);
    [[maybe_unused]] strip_sums<T> sums = carry;
    carry.append(totals, folder, strip.columns);
    if constexpr (Kind == fold_kind::reduce) {
      if (rows.end == length) carry.write(job.out, strip);
    }
    turns.pass(block.index);

    if constexpr (Kind != fold_kind::reduce)
      sums.template carry_down<Kind>(folder, job.out, strip, rows, width);
  };
  for_each_block(call.with_count(strips * chunks), 1, block_order::in_turn, do_chunk);
}

}  // namespace lanefold::detail
