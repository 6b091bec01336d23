// A transposing transform. Each block takes a square tile, and turns its transposed operands in shared
// memory, so that every access to global memory is coalesced.
#pragma once

#include <lanefold/algorithms/map/transform/kernel.hpp>
#include <lanefold/algorithms/map/transposing/tile.hpp>
#include <lanefold/iterators/zip.hpp>

namespace lanefold::detail {

template <uint64 Turned, int Length, class Out, class Op, class... Inputs>
class transposer {
  static constexpr int output = sizeof...(Inputs);  // Its place among the operands.

  static LANEFOLD_HOST_DEVICE constexpr bool may_turn(int place) {
    return place < 64 && (Turned >> place & 1) != 0;
  }

  static LANEFOLD_HOST_DEVICE constexpr int turned_bytes_before(int end) {
    const packet_facts operands[] = {access::packets<Inputs>()..., access::packets<Out>()};
    int bytes = 0;
    for (int place = 0; place < end; ++place) bytes += may_turn(place) ? operands[place].leaf_bytes : 0;
    return bytes;
  }

  static constexpr int side = tile_side(turned_bytes_before(output + 1));

 public:
  using job = transform_job<Length, zip_iterator<Inputs...>, Out, Op>;

  LANEFOLD_DEVICE transposer(const job& transform, const matrix_shape& matrices)
      : job_(transform), tile_(tile_of_block<side>(matrices)) {}

  template <int... Input>
  LANEFOLD_DEVICE void run(index_list<Input...>) const {
    wait_for_earlier_kernels();
    (fetch<Input>(), ...);
    sync_block();

    const auto transform_piece = [&]<int Items>(const tile_piece<Items, 1>& piece) {
      store(piece, apply<Items>(load<Input>(piece)...));
    };
    for_each_piece<side, Length, 1>(tile_.rows, tile_.columns, transform_piece);

    if constexpr (may_turn(output)) {
      sync_block();
      if (const auto out = turned<output>(job_.out); out.is_turned()) out.template flush<Length>();
    }
  }

 private:
  template <int Place>
  [[nodiscard]] LANEFOLD_DEVICE const auto& input() const {
    return get<Place>(access::parts_of(job_.inputs));
  }

  template <int Place, class Layout>
  [[nodiscard]] LANEFOLD_DEVICE turned_operand<side, Layout> turned(const Layout& layout) const {
    constexpr int offset = padded_tile_items(side) * turned_bytes_before(Place);
    return {layout, tile_, shared_memory() + offset};
  }

  template <int Place>
  LANEFOLD_DEVICE void fetch() const {
    if constexpr (may_turn(Place)) {
      if (const auto in = turned<Place>(input<Place>()); in.is_turned()) in.template fetch<Length>();
    }
  }

  template <int Place, int Items>
  [[nodiscard]] LANEFOLD_DEVICE auto load(const tile_piece<Items, 1>& piece) const {
    using T = value_of<plain<decltype(input<Place>())>>;
    if constexpr (may_turn(Place)) {
      const auto in = turned<Place>(input<Place>());
      const auto item_at = [&](int item) { return in.get(piece.first_line, piece.offset + item); };
      if (in.is_turned()) return make_packet<T, Items>(item_at);
    }
    const packet_rows<Items, 1> row{tile_.index(piece.first_line, piece.offset), {0}, false};
    return packet<T, Items>(access::load(input<Place>(), row)[0]);
  }

  template <int Items, class... Packets>
  [[nodiscard]] LANEFOLD_DEVICE auto apply(const Packets&... arguments) const {
    const auto result_at = [&](int item) { return call_in_kernel(unmarked(job_.op), arguments[item]...); };
    return make_packet<decltype(result_at(0)), Items>(result_at);
  }

  template <int Items, class Result>
  LANEFOLD_DEVICE void store(const tile_piece<Items, 1>& piece, const packet<Result, Items>& results) const {
    if constexpr (may_turn(output)) {
      if (const auto out = turned<output>(job_.out); out.is_turned()) {
        const auto items = convert_packet<value_of<Out>>(results);
        LANEFOLD_UNROLL
        for (int item = 0; item < Items; ++item) out.set(piece.first_line, piece.offset + item, items[item]);
        return;
      }
    }
    access::store(job_.out, tile_.index(piece.first_line, piece.offset), results);
  }

  const job& job_;
  square_tile<side> tile_;
};

template <uint64 Turned, int Length, class Out, class Op, class... Inputs>
LANEFOLD_DEVICE void run_kernel(
    const transposing_job<Turned, transform_job<Length, zip_iterator<Inputs...>, Out, Op>>& job,
    const tiling& tiles) {
  if (job.matrices.height == 0) return run_kernel(job.transform, tiles);
  const transposer<Turned, Length, Out, Op, Inputs...> block(job.transform, job.matrices);
  block.run(make_index_list<sizeof...(Inputs)>{});
}

}  // namespace lanefold::detail
