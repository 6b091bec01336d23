// An output may combine each result with an operand from memory. A scan down columns stores one row after
// another, and would wait for each such read in turn, so it stages the operands with its input.
#pragma once

#include <lanefold/iterators/combine_output.hpp>
#include <lanefold/iterators/constant.hpp>
#include <lanefold/iterators/reverse.hpp>

namespace lanefold::detail {

//   of(out)                               gives an iterator over the operands
//   store(out, first, results, operands)  writes a packet whose operands have been read
template <class Out>
struct output_operands {
  static constexpr int leaf_bytes = 0;

  static LANEFOLD_DEVICE auto of(const Out& /*out*/) { return constant_iterator<bool>(false); }

  template <class Results, class Operands>
  static LANEFOLD_DEVICE void store(const Out& out, int64 first, const Results& results, const Operands&) {
    access::store(out, first, results);
  }
};

template <class Base, class Operands, class Function>
struct output_operands<combine_output_iterator<Base, Operands, Function>> {
  using output = combine_output_iterator<Base, Operands, Function>;
  static constexpr int leaf_bytes = access::packets<Operands>().leaf_bytes;

  static LANEFOLD_DEVICE Operands of(const output& out) { return out.operands(); }

  template <class Results, class Packet>
  static LANEFOLD_DEVICE void store(const output& out, int64 first, const Results& results,
                                    const Packet& operands) {
    out.store_combined(first, results, operands);
  }
};

template <class Base>
  requires(output_operands<Base>::leaf_bytes > 0)
struct output_operands<reverse_iterator<Base>> {
  using base = output_operands<Base>;
  static constexpr int leaf_bytes = base::leaf_bytes;

  static LANEFOLD_DEVICE auto of(const reverse_iterator<Base>& out) {
    return reverse_iterator<decltype(base::of(out.base()))>(base::of(out.base()));
  }

  template <class T, class Operand, int Length>
  static LANEFOLD_DEVICE void store(const reverse_iterator<Base>& out, int64 first,
                                    const packet<T, Length>& results,
                                    const packet<Operand, Length>& operands) {
    base::store(out.base(), -first - Length, backwards(results), backwards(operands));
  }

 private:
  template <class T, int Length>
  static LANEFOLD_DEVICE packet<T, Length> backwards(const packet<T, Length>& items) {
    return make_packet<T, Length>([&](int item) { return items[Length - 1 - item]; });
  }
};

}  // namespace lanefold::detail
