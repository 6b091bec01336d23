// A scan or reduce down columns on CPU threads. A strip of neighbouring columns goes down together, so that
// memory is read along rows. Where strips are few and long, their chunks take turns as a scan's blocks do.
#pragma once

#include <lanefold/algorithms/fold/columns/job.hpp>
#include <lanefold/algorithms/fold/fold_host.hpp>

namespace lanefold::detail {

struct column_strip {
  int64 first_column;  // Columns are numbered through all matrices.
  int64 first_item;
  int columns;
};

template <class Folder>
class strip_sums {
  using sum_type = sum_of<Folder>;

 public:
  static constexpr int max_columns = clamped<int>(4096 / sizeof(sum_type), 8, 256);

  strip_sums(const Folder& folder, const column_strip& strip, const partial<sum_type>& start)
      : folder_(folder) {
    restart(strip, start);
  }

  void restart(const column_strip& strip, const partial<sum_type>& start) {
    strip_ = strip;
    for (int column = 0; column < strip.columns; ++column) folds_[column].restart(start);
  }

  void continue_from(const strip_sums& earlier) {
    for (int column = 0; column < strip_.columns; ++column) folds_[column].restart(earlier.so_far(column));
  }

  // Carries the sums through some rows of the strip, which a scan writes out on the way.
  template <fold_kind Kind, class Out>
  void carry_down(const Out& out, index_range rows, int64 width) {
    const int64 run = Folder::rounds ? longest_chain : rows.end - rows.first;
    for (int64 first = rows.first; first < rows.end; first += run) {
      carry_through_run<Kind>(out, {first, smaller(first + run, rows.end)}, width);
    }
  }

  void append(const strip_sums& later) {
    for (int column = 0; column < strip_.columns; ++column) {
      folds_[column].append(folder_, later.so_far(column).value);
    }
  }

  template <class Out>
  void write(const Out& out) const {
    for (int column = 0; column < strip_.columns; ++column) {
      folder_.write(out, strip_.first_column + column, so_far(column).value);
    }
  }

 private:
  [[nodiscard]] partial<sum_type> so_far(int column) const { return folds_[column].so_far(folder_); }

  // Where the operator rounds, the run is folded by itself, and each result is joined to the sum before it.
  template <fold_kind Kind, class Out>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): no store can change a copy
  void carry_through_run(const Out out, index_range rows, int64 width) {
    const Folder folder = folder_;
    const column_strip strip = strip_;
    const bool has_before = Kind != fold_kind::reduce && so_far(0).exists;
    const bool joins = has_before && Folder::rounds;
    packet<sum_type, max_columns> before;
    packet<sum_type, max_columns> sums;
    for (int column = 0; has_before && column < strip.columns; ++column) {
      sums[column] = before[column] = so_far(column).value;
    }

    for (int64 row = rows.first; row < rows.end; ++row) {
      const int64 first = strip.first_item + row * width;
      const bool has_sums = row > rows.first || (has_before && !joins);
      for (int column = 0; column < strip.columns; ++column) {
        const sum_type item = folder.item(first + column);
        const sum_type next = has_sums ? folder.combine(sums[column], item) : item;
        if constexpr (Kind == fold_kind::inclusive_scan) {
          folder.write(out, first + column, joins ? folder.combine(before[column], next) : next);
        } else if constexpr (Kind == fold_kind::exclusive_scan) {
          const sum_type& sum = sums[column];
          folder.write(out, first + column, joins && has_sums ? folder.combine(before[column], sum) : sum);
        }
        sums[column] = next;
      }
    }

    for (int column = 0; column < strip.columns; ++column) {
      if (has_before && !joins) folds_[column].restart({});
      folds_[column].append(folder, sums[column]);
    }
  }

  const Folder& folder_;
  column_strip strip_{};
  packet<running_fold<Folder>, max_columns> folds_;
};

template <class T, fold_kind Kind, class... Parts>
void run_on_host(const segmented_job<T, Kind, column_segments, Parts...>& job, const host_call& call) {
  if (call.count == 0) return;
  const int64 length = job.segments.length;
  const int64 width = job.segments.width;
  const auto folder = make_host_folder<T, Kind>(job.in, job.op);
  const auto start = folder.start_from(job.init);
  using column_sums = strip_sums<plain<decltype(folder)>>;
  const int64 strip_columns = smaller<int64>(width, column_sums::max_columns);
  const int64 strips_across = divide_up(width, strip_columns);
  const int64 strips = call.count / length / width * strips_across;
  const auto strip_at = [&](int64 index) {
    const int64 matrix = index / strips_across;
    const int64 column = index % strips_across * strip_columns;
    return column_strip{matrix * width + column, matrix * length * width + column,
                        static_cast<int>(smaller(strip_columns, width - column))};
  };

  constexpr int64 strips_for_all_threads = 64;
  const int64 chunk_rows = divide_up(host_block_items(sizeof(T)), strip_columns);
  if (length <= chunk_rows || strips >= strips_for_all_threads) {
    const auto do_strips = [&](const host_block& block, turnstile&) {
      for (int64 index = block.first; index < block.end; ++index) {
        column_sums sums(folder, strip_at(index), start);
        sums.template carry_down<Kind>(job.out, {0, length}, width);
        if constexpr (Kind == fold_kind::reduce) sums.write(job.out);
      }
    };
    return for_each_block(call.with_count(strips), divide_up(chunk_rows, length), block_order::any,
                          do_strips);
  }

  const int64 chunks = divide_up(length, chunk_rows);
  column_sums carry(folder, strip_at(0), start);
  const auto do_chunk = [&](const host_block& block, turnstile& turns) {
    const column_strip strip = strip_at(block.index / chunks);
    const int64 first_row = block.index % chunks * chunk_rows;
    const index_range rows{first_row, smaller(first_row + chunk_rows, length)};
    column_sums totals(folder, strip, {});
    totals.template carry_down<fold_kind::reduce>(job.out, rows, width);
    column_sums sums(folder, strip, {});

    if (!turns.wait(block.index)) return;
    if (rows.first == 0) carry.restart(strip, start);
    if constexpr (Kind != fold_kind::reduce) sums.continue_from(carry);
    carry.append(totals);
    if constexpr (Kind == fold_kind::reduce) {
      if (rows.end == length) carry.write(job.out);
    }
    turns.pass(block.index);

    if constexpr (Kind != fold_kind::reduce) sums.template carry_down<Kind>(job.out, rows, width);
  };
  for_each_block(call.with_count(strips * chunks), 1, block_order::in_turn, do_chunk);
}

}  // namespace lanefold::detail
