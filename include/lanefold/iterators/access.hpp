// The private protocol between iterators and algorithms. It serves four kinds of iterator:
//   pointers          move in packets;
//   our own           say how, through private members named as the functions of `access` are;
//   lowered ones      are foreign, but have an equivalent among the first two;
//   all others        move an item at a time, through operator[].
#pragma once

#include <lanefold/core/call.hpp>
#include <lanefold/items/convert.hpp>
#include <lanefold/iterators/leaf.hpp>
#include <lanefold/simt/packets.hpp>

#if !defined(LANEFOLD_JIT)
#include <lanefold/core/standard_library.hpp>
#endif

namespace lanefold::detail {

// Specialise it with `static LANEFOLD_HOST_DEVICE auto lower(const Iterator&)` to give a foreign iterator
// the fast path. The result must yield the same value type.
template <class Iterator>
struct lowering {
  // Kernels can call the standard library's iterators only under --expt-relaxed-constexpr.
#if !defined(LANEFOLD_JIT) && (!defined(__CUDACC__) || defined(__CUDACC_RELAXED_CONSTEXPR__))
  LANEFOLD_CALLS_USER_CODE
  static LANEFOLD_HOST_DEVICE auto lower(const Iterator& iterator)
    requires(!is_pointer<Iterator> && std::contiguous_iterator<Iterator>)
  {
    return std::to_address(iterator);
  }
#endif
};

template <class Iterator>
concept lowered_iterator = requires(const Iterator& iterator) { lowering<Iterator>::lower(iterator); };

template <class Iterator>
using lowered_type = decltype(lowering<Iterator>::lower(declval<Iterator>()));

struct own_iterator_tag {};

template <class Iterator>
concept own_iterator = is_same<typename Iterator::lanefold_tag, own_iterator_tag>;

template <class Iterator>
concept random_access = requires(Iterator iterator, int64 index) {
  iterator[index];
  iterator + index;
};

template <class Iterator>
LANEFOLD_HOST_DEVICE constexpr auto find_value_type() {
  if constexpr (requires { typename Iterator::value_type; }) {
    return type_tag<plain<typename Iterator::value_type>>{};
  } else if constexpr (random_access<Iterator>) {
    return type_tag<plain<decltype(declval<Iterator&>()[0])>>{};
  } else {
    return type_tag<void>{};
  }
}

// void for an iterator that can only be written.
template <class Iterator>
using value_of = typename decltype(find_value_type<Iterator>())::type;

template <class Iterator>
using reference_of = decltype(declval<Iterator&>()[0]);

// A vector<bool> packs its items into words, so threads that write neighbours would lose some.
template <class Iterator>
concept packs_bits = is_same<value_of<Iterator>, bool> && requires(Iterator iterator) { iterator[0].flip(); };

// Whether there is a permutation among our own and lowered iterators in the tree.
template <class Iterator>
inline constexpr bool has_indices = false;

template <class Iterator, class... Parts>
LANEFOLD_HOST_DEVICE constexpr bool has_indices_beneath() {
  if constexpr (lowered_iterator<Iterator>) {
    return has_indices<lowered_type<Iterator>>;
  } else {
    return own_iterator<Iterator> && (has_indices<Parts> || ...);
  }
}

template <template <class...> class Adaptor, class... Parts>
inline constexpr bool has_indices<Adaptor<Parts...>> = has_indices_beneath<Adaptor<Parts...>, Parts...>();

// Zero for all but a layout iterator itself.
template <class Iterator>
inline constexpr int layout_rank = 0;

// Whether there is one among our own iterators in the tree.
template <class Iterator>
inline constexpr bool has_layouts = layout_rank<Iterator> > 0;
template <template <class...> class Adaptor, class... Parts>
inline constexpr bool has_layouts<Adaptor<Parts...>> =
    own_iterator<Adaptor<Parts...>> && (has_layouts<Parts> || ...);

struct packet_facts {
  int length;      // The longest packet that keeps a warp's accesses coalesced.
  int leaf_bytes;  // What one item takes in memory, over all leaves.
};

// A route is a set of indices that an output's items are written by, and that may repeat.
struct route_facts {
  int count = 0;
  bool is_whole = false;   // There is one, and all that the output writes goes by it.
  bool is_direct = false;  // Each is a plain array, of which any item may be read.
};

inline constexpr int64 no_place = -1;

// Where a route takes an item. Nothing is written at a bad index.
struct destination {
  int64 place = no_place;
  bool is_written = false;
  bool is_bad_index = false;
};

struct access {
  template <class Adaptor>
  static LANEFOLD_HOST_DEVICE const auto& base_of(const Adaptor& adaptor) {
    return adaptor.base_;
  }

  template <class Zip>
  static LANEFOLD_HOST_DEVICE const auto& parts_of(const Zip& zip) {
    return zip.parts_;
  }

  template <class Iterator>
  static LANEFOLD_HOST_DEVICE constexpr packet_facts packets() {
    if constexpr (own_iterator<Iterator>) {
      return Iterator::packets();
    } else if constexpr (lowered_iterator<Iterator>) {
      return packets<lowered_type<Iterator>>();
    } else if constexpr (is_same<value_of<Iterator>, void>) {
      return {1, 0};
    } else {
      constexpr int bytes = sizeof(value_of<Iterator>);
      return {is_pointer<Iterator> ? packet_length_of(bytes) : 1, bytes};
    }
  }

  template <class Iterator>
  static LANEFOLD_HOST_DEVICE constexpr bool is_readable() {
    if constexpr (!random_access<Iterator> || is_same<value_of<Iterator>, void>) {
      return false;
    } else {
      return requires(Iterator iterator, void (*take)(value_of<Iterator>)) { take(iterator[0]); };
    }
  }

  // Whether a Value can be written through the iterator.
  template <class Iterator, class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    using stored = value_of<Iterator>;
    if constexpr (own_iterator<Iterator>) {
      return Iterator::template accepts<Value>();
    } else if constexpr (!random_access<Iterator> || packs_bits<Iterator>) {
      return false;
    } else if constexpr (is_same<stored, void>) {
      return requires(Iterator iterator, Value value) { iterator[0] = value; };
    } else if constexpr (is_same<reference_of<Iterator>, stored>) {
      return false;  // Assigning to a returned copy compiles, and is lost.
    } else {
      return is_convertible<stored, Value>&&
        requires(Iterator iterator, stored value)
      {
        iterator[0] = value;
      };
    }
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Iterator, class Visitor>
  static LANEFOLD_HOST_DEVICE void for_each_leaf(const Iterator& iterator, const Visitor& visit) {
    if constexpr (is_pointer<Iterator>) {
      visit(leaf{iterator, sizeof(*iterator), alignof(value_of<Iterator>)});
    } else if constexpr (own_iterator<Iterator>) {
      iterator.for_each_leaf(visit);
    } else if constexpr (lowered_iterator<Iterator>) {
      for_each_leaf(lowering<Iterator>::lower(iterator), visit);
    }
  }

  // Reads only the indices that lead to an item, and stops at the first bad one.
  LANEFOLD_CALLS_USER_CODE
  template <class Iterator>
  static LANEFOLD_HOST_DEVICE bad_index find_bad_index([[maybe_unused]] const Iterator& iterator,
                                                       [[maybe_unused]] int64 index) {
    if constexpr (!has_indices<Iterator>) {
      return {};
    } else if constexpr (own_iterator<Iterator>) {
      return iterator.find_bad_index(index);
    } else {
      return find_bad_index(lowering<Iterator>::lower(iterator), index);
    }
  }

  // ---- For an output that has permutations

  template <class Iterator>
  static LANEFOLD_HOST_DEVICE constexpr route_facts routes() {
    if constexpr (own_iterator<Iterator>) {
      return Iterator::routes();
    } else if constexpr (lowered_iterator<Iterator>) {
      return routes<lowered_type<Iterator>>();
    } else {
      return {};
    }
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Iterator>
  static LANEFOLD_HOST_DEVICE destination destination_of([[maybe_unused]] const Iterator& iterator,
                                                         [[maybe_unused]] int route,
                                                         [[maybe_unused]] int64 index) {
    if constexpr (routes<Iterator>().count == 0) {
      return {};
    } else if constexpr (own_iterator<Iterator>) {
      return iterator.destination_of(route, index);
    } else {
      return destination_of(lowering<Iterator>::lower(iterator), route, index);
    }
  }

  // ---- For a layout iterator, whose base is a pointer

  // Item `index` is base_of(layout)[position(layout, index)].
  template <class Layout>
  static LANEFOLD_HOST_DEVICE int64 position(const Layout& layout, int64 index) {
    return layout.position(index);
  }

  // Whether Length items from `index` on follow one another in memory. They need not be aligned.
  template <int Length, class Layout>
  static LANEFOLD_HOST_DEVICE bool is_contiguous(const Layout& layout, int64 index) {
    return layout.template is_contiguous<Length>(index);
  }

  // The iterator's item 0 is item start_of(layout) of map_of(layout).
  template <class Layout>
  static LANEFOLD_HOST_DEVICE const auto& map_of(const Layout& layout) {
    return layout.map_;
  }

  template <class Layout>
  static LANEFOLD_HOST_DEVICE int64 start_of(const Layout& layout) {
    return layout.start_;
  }

  // ---- In kernels

  template <class Iterator, int Length, int Rows>
  static LANEFOLD_DEVICE batch<value_of<Iterator>, Length, Rows> load(const Iterator& iterator,
                                                                      const packet_rows<Length, Rows>& rows) {
    if constexpr (is_pointer<Iterator>) {
      return load_packets<load_hint::normal>(iterator, rows);
    } else if constexpr (own_iterator<Iterator>) {
      return iterator.load(rows);
    } else if constexpr (lowered_iterator<Iterator>) {
      return load(lowering<Iterator>::lower(iterator), rows);
    } else {
      Iterator base = iterator;
      return make_batch<value_of<Iterator>, Length, Rows>([&](int row, int item) -> value_of<Iterator> {
        if constexpr (refers_to_bools<reference_of<Iterator>>()) {
          return detail::normalised(base[rows.index(row, item)]);
        } else {
          return base[rows.index(row, item)];
        }
      });
    }
  }

  template <class Iterator, class Value, int Length>
  static LANEFOLD_DEVICE void store(const Iterator& iterator, int64 first,
                                    const packet<Value, Length>& values) {
    using stored = conditional<is_same<value_of<Iterator>, void>, Value, value_of<Iterator>>;
    if constexpr (is_pointer<Iterator>) {
      store_packet(iterator + first, convert_packet<stored>(values));
    } else if constexpr (own_iterator<Iterator>) {
      iterator.store(first, values);
    } else if constexpr (lowered_iterator<Iterator>) {
      store(lowering<Iterator>::lower(iterator), first, values);
    } else {
      Iterator base = iterator;
      LANEFOLD_UNROLL
      for (int item = 0; item < Length; ++item) base[first + item] = detail::convert<stored>(values[item]);
    }
  }

  template <class Iterator>
  static LANEFOLD_DEVICE value_of<Iterator> load_item(const Iterator& iterator, int64 index) {
    return load(iterator, packet_rows<1, 1>{index, {0}, false})[0][0];
  }

  template <class Iterator, class Value>
  static LANEFOLD_DEVICE void store_item(const Iterator& iterator, int64 index, const Value& value) {
    store(iterator, index, make_packet<Value, 1>([&](int) { return value; }));
  }

  // ---- On the host, and behind our iterators' own operators

  LANEFOLD_CALLS_USER_CODE
  template <class Iterator>
  static LANEFOLD_HOST_DEVICE reference_of<Iterator> reference(Iterator iterator, int64 index) {
    return iterator[index];
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Iterator>
  static LANEFOLD_HOST_DEVICE value_of<Iterator> read(Iterator iterator, int64 index) {
    if constexpr (refers_to_bools<reference_of<Iterator>>()) {
      return detail::normalised(iterator[index]);
    } else if constexpr (lowered_iterator<Iterator> && has_bools<value_of<Iterator>>) {
      return read(lowering<Iterator>::lower(iterator), index);
    } else {
      return iterator[index];
    }
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Iterator, class Value>
  static LANEFOLD_HOST_DEVICE void write(Iterator iterator, int64 index, const Value& value) {
    if constexpr (is_same<value_of<Iterator>, void>) {
      iterator[index] = value;
    } else {
      iterator[index] = detail::convert<value_of<Iterator>>(value);
    }
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Iterator>
  static LANEFOLD_HOST_DEVICE void advance(Iterator& iterator, int64 steps) {
    if constexpr (own_iterator<Iterator>) {
      iterator.advance(steps);
    } else {
      iterator += steps;
    }
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Iterator>
  static LANEFOLD_HOST_DEVICE int64 distance(const Iterator& from, const Iterator& to) {
    if constexpr (own_iterator<Iterator>) {
      return from.distance(to);
    } else {
      return to - from;
    }
  }
};

// Whether function(arguments...) can be written to Out. Where nvcc hides the result's type from host code,
// the kernel's own compilation has the last word.
template <class Out, class Function, class... Arguments>
LANEFOLD_HOST_DEVICE constexpr bool accepts_result() {
  if constexpr (has_hidden_signature<Function>) {
    return true;
  } else if constexpr (!callable<Function, Arguments...>) {
    return false;
  } else if constexpr (is_same<result_of<Function, Arguments...>, void>) {
    return hides_deduced_results;
  } else {
    return access::accepts<Out, result_of<Function, Arguments...>>();
  }
}

}  // namespace lanefold::detail
