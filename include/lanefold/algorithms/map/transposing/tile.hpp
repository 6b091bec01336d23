// A square tile of a matrix, and the shared memory in which a transposed operand's part of it is turned.
#pragma once

#include <lanefold/algorithms/map/transposing/job.hpp>
#include <lanefold/iterators/layout.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

template <int Side>
struct square_tile {
  matrix_shape matrices;
  int rows;  // These two are less than Side at the matrix's edges.
  int columns;
  int64 first;         // The index of the tile's corner,
  int64 first_row;     // its row in its matrix,
  int64 first_column;  // and its column, counted through all the matrices.

  [[nodiscard]] LANEFOLD_DEVICE int64 index(int row, int column) const {
    return first + row * matrices.width + column;
  }

  // `by_columns` is a map whose innermost dimension goes down the matrices.
  template <int Rank>
  [[nodiscard]] LANEFOLD_DEVICE auto locate(const index_map<Rank>& by_columns, int row, int column) const {
    return by_columns.locate(first_column + column, first_row + row);
  }
};

template <int Side>
LANEFOLD_DEVICE square_tile<Side> tile_of_block(const matrix_shape& matrices) {
  const auto tiles_across = static_cast<uint32>(divide_up<uint64>(matrices.width, Side));
  const auto tiles_down = static_cast<uint32>(divide_up<uint64>(matrices.height, Side));
  const uint32 band = block_index() / tiles_across;
  const int64 matrix = band / tiles_down;
  const int64 row = int64{band % tiles_down} * Side;
  const int64 column = int64{block_index() % tiles_across} * Side;
  return {.matrices = matrices,
          .rows = static_cast<int>(smaller<int64>(matrices.height - row, Side)),
          .columns = static_cast<int>(smaller<int64>(matrices.width - column, Side)),
          .first = (matrix * matrices.height + row) * matrices.width + column,
          .first_row = row,
          .first_column = matrix * matrices.width + column};
}

// Packets that start at the same offset in several of a tile's rows, or of its columns.
template <int Length, int Lines>
struct tile_piece {
  int offset;
  int first_line;
  int line_step;
  int line_count;  // Of the tile. The piece's later lines may lie beyond it.

  [[nodiscard]] LANEFOLD_DEVICE int line(int number) const { return first_line + number * line_step; }
  [[nodiscard]] LANEFOLD_DEVICE bool has(int number) const { return line(number) < line_count; }
};

// Shares out a tile's lines among the block's threads, with neighbouring packets for neighbouring lanes.
template <int Side, int Length, int Lines, class Visitor>
LANEFOLD_DEVICE void for_each_piece(int line_count, int line_items, const Visitor& visit) {
  constexpr uint32 line_packets = Side / Length;
  const auto thread = static_cast<uint32>(thread_index());
  const auto offset = static_cast<int>(thread % line_packets * Length);
  const auto line_step = static_cast<int>(block_threads() / line_packets);
  if (offset + Length <= line_items) {
    LANEFOLD_KEEP_ROLLED
    for (auto line = static_cast<int>(thread / line_packets); line < line_count; line += Lines * line_step) {
      visit(tile_piece<Length, Lines>{offset, line, line_step, line_count});
    }
  }
  if constexpr (Length > 1) {
    const int whole_items = line_items & -Length;
    LANEFOLD_KEEP_ROLLED
    for (int loose = thread_index(); loose < Side * (line_items - whole_items); loose += block_threads()) {
      const tile_piece<1, 1> item{whole_items + loose / Side, loose % Side, 0, line_count};
      if (item.has(0)) visit(item);
    }
  }
}

// A layout's items within the block's tile. Memory is met down the columns, and the op along the rows.
template <int Side, class Layout>
class turned_operand {
  using T = value_of<Layout>;
  static constexpr int rank = layout_rank<Layout>;
  static constexpr int item_width = access_width(alignof(T));
  // The padding puts the items of a row in different banks.
  static constexpr int column_bytes = Side * sizeof(T) + larger(int{item_width}, 4);

 public:
  LANEFOLD_DEVICE turned_operand(const Layout& layout, const square_tile<Side>& tile, uint8* shared)
      : layout_(layout), tile_(tile), shared_(shared) {
    const index_map<rank>& map = access::map_of(layout);
    int64 width = 1;
    LANEFOLD_UNROLL
    for (int axis = rank - 2; axis >= 0; --axis) {
      const dimension& down = map.dimensions[axis];
      width *= map.dimensions[axis + 1].extent;
      if (down.extent != tile.matrices.height || width != tile.matrices.width) continue;
      axis_ = axis;
      is_turned_ = down.stride != 0 && magnitude(down.stride) < magnitude(map.inner_stride());
    }
    is_turned_ &= access::start_of(layout) == 0;
  }

  // If not, the layout is no transpose of the tile's matrices, and its packets go along the rows.
  [[nodiscard]] LANEFOLD_DEVICE bool is_turned() const { return is_turned_; }

  template <int Length>
  LANEFOLD_DEVICE void fetch() const {
    constexpr int in_flight =
        clamped<int>(max_packet_bytes / (Length * sizeof(T)), 1, tile_packets_per_thread);
    const index_map<rank> by_columns = access::map_of(layout_).with_innermost(axis_);
    const auto fetch_piece = [&]<int Items, int Lines>(const tile_piece<Items, Lines>& piece) {
      // A column past the edge reads the first again, which keeps branches out from between the loads.
      const auto start_of = [&](int line) {
        return tile_.locate(by_columns, piece.offset, piece.line(piece.has(line) ? line : 0));
      };
      const layout_packets<Items, T, rank> memory{access::base_of(layout_), by_columns};
      const auto packets = memory.load(make_packet<layout_cursor<rank>, Lines>(start_of));
      LANEFOLD_UNROLL
      for (int line = 0; line < Lines; ++line) {
        if (!piece.has(line)) continue;
        LANEFOLD_UNROLL
        for (int item = 0; item < Items; ++item)
          set(piece.offset + item, piece.line(line), packets[line][item]);
      }
    };
    for_each_piece<Side, Length, in_flight>(tile_.columns, tile_.rows, fetch_piece);
  }

  template <int Length>
  LANEFOLD_DEVICE void flush() const {
    const index_map<rank> by_columns = access::map_of(layout_).with_innermost(axis_);
    const auto flush_piece = [&]<int Items>(const tile_piece<Items, 1>& piece) {
      const auto item_at = [&](int item) { return get(piece.offset + item, piece.first_line); };
      const layout_packets<Items, T, rank> memory{access::base_of(layout_), by_columns};
      memory.store(tile_.locate(by_columns, piece.offset, piece.first_line), make_packet<T, Items>(item_at));
    };
    for_each_piece<Side, Length, 1>(tile_.columns, tile_.rows, flush_piece);
  }

  [[nodiscard]] LANEFOLD_DEVICE T get(int row, int column) const {
    return from_raw<T>(load_raw<sizeof(T), item_width, load_hint::normal>(address(row, column)));
  }

  LANEFOLD_DEVICE void set(int row, int column, const T& item) const {
    const auto bits = to_raw(item);
    LANEFOLD_UNROLL
    for (int at = 0; at < int{sizeof(T)}; at += item_width) {
      store_aligned(address(row, column) + at, piece_of<item_width>(bits, at));
    }
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE uint8* address(int row, int column) const {
    return shared_ + column * column_bytes + row * int{sizeof(T)};
  }

  const Layout& layout_;
  const square_tile<Side>& tile_;
  uint8* shared_;
  int axis_ = 0;
  bool is_turned_ = false;
};

}  // namespace lanefold::detail
