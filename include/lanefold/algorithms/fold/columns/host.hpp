// A scan or reduce down columns on CPU threads. A strip of neighbouring columns goes down together, so that
// memory is read along rows. Where strips are few and long, their chunks take turns as a scan's blocks do.
#pragma once

#include <lanefold/algorithms/fold/columns/job.hpp>
#include <lanefold/algorithms/fold/fold_host.hpp>
#include <lanefold/algorithms/fold/segmented/host_offset_checks.hpp>

namespace lanefold::detail {

struct column_strip {
  int64 first_column;  // Columns are numbered through all segments.
  int64 first_item;
  int64 rows;
  int columns;
};

template <class Folder>
class strip_sums {
  using sum_type = sum_of<Folder>;

 public:
  static constexpr int max_columns = clamped<int>(4096 / sizeof(sum_type), 8, 256);

  strip_sums(const Folder& folder, const column_strip& strip) : folder_(folder) {
    restart(strip, [](int64 /*column*/) { return partial<sum_type>{}; });
  }

  template <class StartOf>
  void restart(const column_strip& strip, const StartOf& start_of) {
    strip_ = strip;
    for (int column = 0; column < strip.columns; ++column) {
      folds_[column].restart(start_of(strip.first_column + column));
    }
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

  template <class Finish>
  void finish(const Finish& finish_column) const {
    for (int column = 0; column < strip_.columns; ++column) {
      finish_column(strip_.first_column + column, so_far(column).value);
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

template <class T, fold_kind Kind, class Segments, class... Parts>
void fold_strips(const segmented_job<T, Kind, Segments, Parts...>& job, const host_call& call) {
  const int64 width = as_given(job.segments).width;
  const auto borders = row_borders_of<on_host>(job.segments, call.count);
  const auto folder = make_host_folder<T, Kind>(job.in, job.op);
  const auto number_of = [&](int64 column) {
    return given_number<Segments>(column, borders.segment_count * width);
  };
  const auto start_of = [&](int64 column) { return folder.start_from(job.init, number_of(column)); };
  const auto finish = [&](int64 column, const auto& sum) {
    write_segment<on_host>(job, number_of(column), detail::convert<T>(sum));
  };

  using sums_type = strip_sums<plain<decltype(folder)>>;
  const int64 strip_columns = smaller<int64>(width, sums_type::max_columns);
  const int64 strips_across = divide_up(width, strip_columns);
  const int64 strips = borders.segment_count * strips_across;
  const auto strip_at = [&](int64 index) {
    const int64 segment = index / strips_across;
    const int64 column = index % strips_across * strip_columns;
    const int64 first_row = borders.begin_of(segment);
    return column_strip{segment * width + column, first_row * width + column,
                        borders.begin_of(segment + 1) - first_row,
                        static_cast<int>(smaller(strip_columns, width - column))};
  };

  // A strip is one thread's if it is short, or if all are alike and there are enough of them.
  constexpr int64 strips_for_all_threads = 64;
  const int64 chunk_rows = divide_up(host_block_items(sizeof(T)), strip_columns);
  const bool are_all_whole = has_matrices<Segments> && strips >= strips_for_all_threads;
  const auto is_long = [&](const column_strip& strip) { return !are_all_whole && strip.rows > chunk_rows; };
  const auto do_whole_strips = [&](const host_block& block, turnstile&) {
    for (int64 index = block.first; index < block.end; ++index) {
      const column_strip strip = strip_at(index);
      if (strip.rows == 0 || is_long(strip)) continue;
      sums_type sums(folder, strip);
      sums.restart(strip, start_of);
      sums.template carry_down<Kind>(job.out, {0, strip.rows}, width);
      sums.finish(finish);
    }
  };
  const int64 usual_rows = larger<int64>(call.count / width / borders.segment_count, 1);
  for_each_block(call.with_count(strips), divide_up(chunk_rows, usual_rows), block_order::any,
                 do_whole_strips);

  for (int64 index = 0; !are_all_whole && index < strips; ++index) {
    const column_strip strip = strip_at(index);
    if (!is_long(strip)) continue;
    sums_type carry(folder, strip);
    carry.restart(strip, start_of);
    const auto do_chunk = [&](const host_block& block, turnstile& turns) {
      sums_type totals(folder, strip);
      totals.template carry_down<fold_kind::reduce>(job.out, {block.first, block.end}, width);
      sums_type sums(folder, strip);

      if (!turns.wait(block.index)) return;
      if constexpr (Kind != fold_kind::reduce) sums.continue_from(carry);
      carry.append(totals);
      turns.pass(block.index);

      if constexpr (Kind != fold_kind::reduce)
        sums.template carry_down<Kind>(job.out, {block.first, block.end}, width);
    };
    for_each_block(call.with_count(strip.rows), chunk_rows, block_order::in_turn, do_chunk);
    carry.finish(finish);
  }
}

template <class T, fold_kind Kind, class Segments, class... Parts>
  requires has_columns<Segments>
void run_on_host(const segmented_job<T, Kind, Segments, Parts...>& job, const host_call& call) {
  const auto& given = as_given(job.segments);
  if constexpr (!has_matrices<Segments>) {
    if (given.width == 0 || given.rows.count == 0) return;
    check_offsets_on_host(given.rows, call.with_count(call.count / given.width), [&](int64 segment) {
      for (int64 column = 0; column < given.width; ++column) {
        write_empty_segment<on_host>(job, segment, segment * given.width + column);
      }
    });
  }
  if (call.count > 0) fold_strips(job, call);
}

}  // namespace lanefold::detail
