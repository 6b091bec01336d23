// Iterators. They hold structure only: those that are classes take memory or a value with each call.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/binding.hpp>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/ops.hpp>
#include <lanefold/jit/types.hpp>

namespace lanefold::jit {

class iterator : public detail::description<lf_iter> {
 public:
  explicit iterator(maker steps, bool is_const = false)
      : description(std::move(steps)), is_const_(is_const) {}

  // Whether writing through it would reach a buffer of const items.
  [[nodiscard]] bool is_const() const noexcept { return is_const_; }

 private:
  bool is_const_;
};

namespace detail {

inline const lf_iter* make_output(builder& builder, const std::optional<iterator>& out) {
  if (out && out->is_const()) throw error(error_code::invalid, "a buffer of const items cannot be an output");
  return builder.make(out);
}

// For a constructor of the C ABI that takes a type or a base, and then a slot.
template <class Constructor, class Description>
iterator::maker slot_maker(Constructor construct, const Description& part, const shared_slot& slot) {
  return [=](builder& builder) {
    const auto* made = builder.make(part);
    return construct(builder.get(), made, builder.number(slot));
  };
}

// For one that takes two descriptions. They are made in order, so that their slots are numbered in order.
template <class Constructor, class Second>
iterator::maker pair_maker(Constructor construct, const iterator& first, const Second& second) {
  return [=](builder& builder) {
    const lf_iter* made = builder.make(first);
    return construct(builder.get(), made, builder.make(second));
  };
}

}  // namespace detail

// Memory that the back end can reach. As with std::span, a const Item makes it an input only.
template <class Item>
class buffer : public bindable, public iterator {
 public:
  buffer() : buffer(type_of<Item>()) {}

  explicit buffer(const type& item)
      : bindable({.role = "a buffer",
                  .kind = std::is_const_v<Item> ? LF_SLOT_READ_ONLY_BUFFER : LF_SLOT_BUFFER,
                  .held = detail::maker_of(item)}),
        iterator(detail::slot_maker(lf_iter_buffer, item, slot()), std::is_const_v<Item>) {}

  [[nodiscard]] binding bind(std::span<Item> items) const noexcept {
    return bind_bytes(items.data(), items.size_bytes());
  }

  [[nodiscard]] binding bind(Item* items, detail::integer_argument count) const {
    if (count < 0) throw error(error_code::invalid, "a buffer cannot hold a negative number of items");
    return bind_bytes(items, static_cast<std::size_t>(count) * sizeof(Item));
  }
};

// value, value, ...
template <class Item>
class constant_iterator : public detail::bindable_value<Item>, public iterator {
 public:
  constant_iterator() : constant_iterator(type_of<Item>()) {}

  explicit constant_iterator(const type& item)
      : detail::bindable_value<Item>("a constant", detail::maker_of(item)),
        iterator(detail::slot_maker(lf_iter_constant, item, this->slot())),
        item_(item) {}

  [[nodiscard]] const type& item() const noexcept { return item_; }

 private:
  type item_;
};

// start, start + 1, ...
template <class Item>
class counting_iterator : public detail::bindable_value<Item>, public iterator {
 public:
  counting_iterator() : counting_iterator(type_of<Item>()) {}

  explicit counting_iterator(const type& item)
      : detail::bindable_value<Item>("a counting iterator's start", detail::maker_of(item)),
        iterator(detail::slot_maker(lf_iter_counting, item, this->slot())) {}
};

// The first items of `base`; a call binds how many. It gives an unbounded iterator an end to reverse from.
class take_iterator : public detail::bindable_count, public iterator {
 public:
  explicit take_iterator(const iterator& base)
      : bindable_count("a take iterator's length"),
        iterator(detail::slot_maker(lf_iter_take, base, slot()), base.is_const()) {}
};

// base[0], base[stride], ...; a call binds the stride, which counts items.
class strided_iterator : public detail::bindable_count, public iterator {
 public:
  explicit strided_iterator(const iterator& base)
      : bindable_count("a strided iterator's stride"),
        iterator(detail::slot_maker(lf_iter_strided, base, slot()), base.is_const()) {}
};

// The items of an array of Rank dimensions in a buffer, in C order; a call binds its extents and strides.
template <int Rank>
class layout_iterator : public bindable, public iterator {
  struct numbers {
    std::int64_t first;
    std::int64_t extents[Rank];
    std::int64_t strides[Rank];
  };

 public:
  // `is_transposed` is the hint that an outer dimension has the shortest stride.
  explicit layout_iterator(const iterator& memory, bool is_transposed = false)
      : bindable({.role = "a layout",
                  .held = detail::maker_of(array_type(type_of<std::int64_t>(), 1 + 2 * Rank))}),
        iterator(maker_for(memory, is_transposed ? LF_LAYOUT_TRANSPOSED : 0, slot()), memory.is_const()) {}

  // `first` is the position in the buffer of the item whose coordinates are all zero.
  [[nodiscard]] value_binding<numbers> bind(const detail::integer_argument (&extents)[Rank],
                                            const detail::integer_argument (&strides)[Rank],
                                            detail::integer_argument first = 0) const {
    numbers given{first, {}, {}};
    std::copy_n(extents, Rank, given.extents);
    std::copy_n(strides, Rank, given.strides);
    return {slot().get(), given};
  }

 private:
  static maker maker_for(const iterator& memory, std::uint32_t flags, const detail::shared_slot& layout) {
    const auto construct = [flags](lf_builder* builder, const lf_iter* buffer, lf_slot number) {
      return lf_iter_layout(builder, buffer, Rank, flags, number);
    };
    return detail::slot_maker(construct, memory, layout);
  }
};

// base[i - distance] within each run of `period` numbers, and zero in the places that this leaves open.
class shifted_iterator : public bindable, public iterator {
  struct shift {
    std::int64_t distance;
    std::int64_t period;
  };

 public:
  explicit shifted_iterator(const iterator& base)
      : bindable({.role = "a shift", .held = detail::maker_of(array_type(type_of<std::int64_t>(), 2))}),
        iterator(detail::slot_maker(lf_iter_shifted, base, slot())) {}

  [[nodiscard]] value_binding<shift> bind(detail::integer_argument distance,
                                          detail::integer_argument period) const {
    return {slot().get(), shift{distance, period}};
  }
};

// Each int64_t below a length once, in an order that a seed decides; a call binds both.
class shuffle_iterator : public bindable, public iterator {
  struct numbers {
    std::int64_t length;
    std::uint64_t seed;
  };

 public:
  shuffle_iterator()
      : bindable({.role = "a shuffle", .held = detail::maker_of(array_type(type_of<std::int64_t>(), 2))}),
        iterator([held = slot()](detail::builder& builder) {
          return lf_iter_shuffle(builder.get(), builder.number(held));
        }) {}

  [[nodiscard]] value_binding<numbers> bind(detail::integer_argument length, std::uint64_t seed) const {
    return {slot().get(), numbers{length, seed}};
  }
};

// at(0), at(1), ...: an iterator defined by source, as an op over an int64_t index.
inline iterator generate_iterator(const op& at) {
  return iterator(
      [at](detail::builder& builder) { return lf_iter_generate(builder.get(), builder.make(at)); });
}

inline iterator discard_iterator(const type& item) {
  return iterator(
      [item](detail::builder& builder) { return lf_iter_discard(builder.get(), builder.make(item)); });
}

template <class Item>
iterator discard_iterator() {
  return discard_iterator(type_of<Item>());
}

// From the last item of `base` to its first.
inline iterator reverse_iterator(const iterator& base) {
  const auto maker = [base](detail::builder& builder) {
    return lf_iter_reverse(builder.get(), builder.make(base));
  };
  return iterator(maker, base.is_const());
}

// Reads function(base[i]).
inline iterator transform_iterator(const iterator& base, const op& function) {
  return iterator(detail::pair_maker(lf_iter_transform, base, function));
}

// Writes function(x) to base[i].
inline iterator transform_output_iterator(const iterator& base, const op& function) {
  return iterator(detail::pair_maker(lf_iter_transform_output, base, function), base.is_const());
}

// Writes function(x, operands[i]) to base[i].
inline iterator combine_output_iterator(const iterator& base, const iterator& operands, const op& function) {
  const auto maker = [=](detail::builder& builder) {
    const lf_iter* written = builder.make(base);
    const lf_iter* read = builder.make(operands);
    return lf_iter_combine_output(builder.get(), written, read, builder.make(function));
  };
  return iterator(maker, base.is_const());
}

// values[indices[i]]: a gather as input, a scatter as output.
inline iterator permutation_iterator(const iterator& values, const iterator& indices) {
  return iterator(detail::pair_maker(lf_iter_permutation, values, indices), values.is_const());
}

// The same indices, with the promise that none repeats.
inline iterator distinct_iterator(const iterator& indices) {
  const auto maker = [=](detail::builder& builder) {
    return lf_iter_distinct(builder.get(), builder.make(indices));
  };
  return iterator(maker, true);
}

// Items of the struct `record`, one field for each part. With no record they are value_0, value_1, ...
inline iterator zip_iterator(const std::vector<iterator>& parts,
                             const std::optional<type>& record = std::nullopt) {
  const auto maker = [parts, record](detail::builder& builder) {
    const std::vector<const lf_iter*> made = builder.make(parts);
    return lf_iter_zip(builder.get(), builder.make(record), made.data(), made.size());
  };
  const auto is_const = [](const iterator& part) { return part.is_const(); };
  return iterator(maker, std::any_of(parts.begin(), parts.end(), is_const));
}

// zip_iterator(x, y), or zip_iterator<point>(x, y).
template <class Record = void, std::derived_from<iterator>... Parts>
iterator zip_iterator(const Parts&... parts) {
  if constexpr (std::is_void_v<Record>) {
    return zip_iterator(std::vector<iterator>{parts...});
  } else {
    return zip_iterator(std::vector<iterator>{parts...}, type_of<Record>());
  }
}

enum class load_hint : std::uint32_t {
  normal = LF_LOAD_NORMAL,
  streaming = LF_LOAD_STREAMING,      // Read once: evict first.
  read_only = LF_LOAD_READ_ONLY,      // Nothing writes it while the work runs.
  global_only = LF_LOAD_GLOBAL_ONLY,  // Cache in L2, not in L1.
};

// Reads a buffer with a hint for the GPU's caches.
inline iterator cache_modified_iterator(const iterator& memory, load_hint hint) {
  return iterator([memory, hint](detail::builder& builder) {
    return lf_iter_cache_modified(builder.get(), builder.make(memory), static_cast<std::uint32_t>(hint));
  });
}

}  // namespace lanefold::jit
