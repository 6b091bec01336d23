#include "c_api/support/random_tree.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include <gtest/gtest.h>

#include "support/oracle.hpp"

namespace lanefold::test {

using std::int64_t;
using generator = std::mt19937_64;

word integer_type::wrap(word value) const {
  const std::size_t spare_bits = 64 - 8 * bytes;
  const word at_top = value << spare_bits;
  return is_signed ? static_cast<word>(static_cast<int64_t>(at_top) >> spare_bits) : at_top >> spare_bits;
}

std::string integer_type::name() const { return (is_signed ? "i" : "u") + std::to_string(8 * bytes); }

integer_type random_integer_type(generator& random) {
  using enum jit::scalar;
  constexpr std::array<integer_type, 8> types{{{i8, 1, true},
                                               {i16, 2, true},
                                               {i32, 4, true},
                                               {i64, 8, true},
                                               {u8, 1, false},
                                               {u16, 2, false},
                                               {u32, 4, false},
                                               {u64, 8, false}}};
  return types.at(random() % types.size());
}

// Like every GPU host, this one is little-endian: a narrow value is the first bytes of its word.
void random_call::bind_value(const jit::bindable& slot, word value, std::size_t bytes) {
  bindings_.push_back(slot.bind_bytes(&values_.emplace_back(value), bytes));
}

void random_call::bind_values(const jit::bindable& slot, const std::vector<int64_t>& values) {
  bindings_.push_back(slot.bind_bytes(lists_.emplace_back(values).data(), values.size() * sizeof(int64_t)));
}

word random_call::bind_random_value(const jit::bindable& slot, const integer_type& item) {
  const word value = item.wrap(random_());
  bind_value(slot, value, item.bytes);
  return value;
}

backend_bytes random_call::bind_memory(const jit::bindable& buffer, const integer_type& item,
                                       std::size_t length) {
  // Half are aligned, since a packet is moved whole only where every leaf allows it.
  const std::size_t offset = below(2) == 0 ? 0 : below(16) * item.bytes;
  backend_bytes memory(backend_, length * item.bytes, offset);
  bindings_.push_back(buffer.bind_bytes(memory.data(), memory.size()));
  return memory;
}

void random_call::bind_input(const jit::bindable& buffer, const integer_type& item, const words& values) {
  std::vector<std::byte> bytes(values.size() * item.bytes);
  for (std::size_t i = 0; i < values.size(); ++i) std::memcpy(&bytes[i * item.bytes], &values[i], item.bytes);
  inputs_.emplace_back(bind_memory(buffer, item, values.size())).write(bytes.data());
}

words random_call::bind_random_input(const jit::bindable& buffer, const integer_type& item, int64_t length) {
  words values = tabulate(length, [&](int64_t) { return item.wrap(random_()); });
  bind_input(buffer, item, values);
  return values;
}

void random_call::bind_output(const jit::bindable& buffer, const integer_type& item, const writes& expected) {
  const word untouched = ~word{0};
  const words values =
      tabulate(std::ssize(expected), [&](int64_t i) { return item.wrap(expected[i].value_or(untouched)); });
  outputs_.push_back({bind_memory(buffer, item, values.size()), item, values});
}

void random_call::run_and_check(const jit::plan& plan, int64_t count) const {
  plan.compute(count, bindings_);
  for (const expectation& output : outputs_) {
    std::vector<std::byte> bytes(output.memory.size());
    output.memory.read(bytes.data());
    const words found = tabulate(std::ssize(output.values), [&](int64_t i) {
      word value = 0;
      std::memcpy(&value, &bytes[i * output.item.bytes], output.item.bytes);
      return output.item.wrap(value);
    });
    ASSERT_TRUE(same_items(found, output.values)) << "count " << count;
  }
}

namespace {

jit::stateful_op<word> scramble_into(const integer_type& item) {
  return jit::stateful_op<word>(
      {.entry = "[](uint64_t key, uint64_t x) { return 3 * x + key; }", .result = item.type()});
}

constexpr integer_type word_type{jit::scalar::u64, 8, false};
constexpr integer_type index_type{jit::scalar::i32, 4, true};

// ---- Inputs

input_tree buffer_input(generator& random) {
  const integer_type item = random_integer_type(random);
  const jit::buffer<std::byte> buffer(item.type());
  const bool has_hint = random() % 4 == 0;
  return {has_hint ? jit::cache_modified_iterator(buffer, jit::load_hint::streaming) : jit::iterator(buffer),
          (has_hint ? "streaming " : "") + item.name(), true,
          [=](random_call& call, int64_t length) { return call.bind_random_input(buffer, item, length); }};
}

input_tree constant_input(generator& random) {
  const integer_type item = random_integer_type(random);
  const jit::constant_iterator<word> constant(item.type());
  return {constant, "constant " + item.name(), false, [=](random_call& call, int64_t length) {
            return words(length, call.bind_random_value(constant, item));
          }};
}

input_tree counting_input(generator& random) {
  const integer_type item = random_integer_type(random);
  const jit::counting_iterator<word> counting(item.type());
  return {counting, "counting " + item.name(), false, [=](random_call& call, int64_t length) {
            const word start = call.bind_random_value(counting, item);
            return tabulate(length, [&](int64_t i) { return item.wrap(start + i); });
          }};
}

input_tree generated_input(generator& random) {
  const integer_type item = random_integer_type(random);
  const auto scramble = scramble_into(item);
  return {jit::generate_iterator(scramble), "generate " + item.name(), false,
          [=](random_call& call, int64_t length) {
            const word key = call.bind_random_value(scramble, word_type);
            return tabulate(length, [&](int64_t i) { return item.wrap(3 * i + key); });
          }};
}

input_tree taken(const input_tree& base) {
  const jit::take_iterator take(base.iterator);
  return {take, "take(" + base.name + ")", true, [=](random_call& call, int64_t length) {
            call.bind_value(take, length);
            words values = base.bind(call, length + static_cast<int64_t>(call.below(5)));
            values.resize(length);
            return values;
          }};
}

input_tree backwards(const input_tree& base) {
  if (!base.is_bounded) return backwards(taken(base));
  return {jit::reverse_iterator(base.iterator), "reverse(" + base.name + ")", true,
          [=](random_call& call, int64_t length) { return reversed(base.bind(call, length)); }};
}

input_tree strided(const input_tree& base) {
  const jit::strided_iterator sparse(base.iterator);
  return {sparse, "strided(" + base.name + ")", base.is_bounded, [=](random_call& call, int64_t length) {
            const auto stride = static_cast<int64_t>(1 + call.below(3));
            call.bind_value(sparse, stride);
            const words values = base.bind(call, length * stride - static_cast<int64_t>(call.below(stride)));
            return tabulate(length, [&](int64_t i) { return values[i * stride]; });
          }};
}

// Binds padded rows that hold exactly `length` items, and gives each item's position.
words bind_random_rows(random_call& call, const jit::layout_iterator<2>& layout, int64_t length) {
  auto columns = static_cast<int64_t>(1 + call.below(200));
  while (length % columns != 0) --columns;
  const auto across = static_cast<int64_t>(1 + call.below(4) / 3);
  const int64_t down = columns * across + static_cast<int64_t>(call.below(5));
  call.bind_values(layout, {0, length / columns, columns, down, across});
  return tabulate(length,
                  [&](int64_t i) { return static_cast<word>(i / columns * down + i % columns * across); });
}

input_tree layout_input(generator& random) {
  const integer_type item = random_integer_type(random);
  const jit::buffer<std::byte> buffer(item.type());
  const jit::layout_iterator<2> layout(buffer);
  return {layout, "layout(" + item.name() + ")", true, [=](random_call& call, int64_t length) {
            const words positions = bind_random_rows(call, layout, length);
            const auto span = static_cast<int64_t>(positions.empty() ? 0 : positions.back() + 1);
            const words values = call.bind_random_input(buffer, item, span);
            return tabulate(length, [&](int64_t i) { return values[positions[i]]; });
          }};
}

input_tree transformed(const input_tree& base, const integer_type& item) {
  const auto scramble = scramble_into(item);
  return {jit::transform_iterator(base.iterator, scramble), "transform(" + base.name + ") " + item.name(),
          base.is_bounded, [=](random_call& call, int64_t length) {
            const word key = call.bind_random_value(scramble, word_type);
            const words values = base.bind(call, length);
            return tabulate(length, [&](int64_t i) { return item.wrap(3 * values[i] + key); });
          }};
}

input_tree zipped(const input_tree& left, const input_tree& right) {
  const jit::op blend =
      jit::make_op<word>("[](auto x) { return uint64_t(x.value_0) - 5 * uint64_t(x.value_1); }");
  return {jit::transform_iterator(jit::zip_iterator(left.iterator, right.iterator), blend),
          "zip(" + left.name + ", " + right.name + ")", left.is_bounded || right.is_bounded,
          [=](random_call& call, int64_t length) {
            // A zip is as long as its shortest part.
            const words a =
                left.bind(call, length + (right.is_bounded ? static_cast<int64_t>(call.below(3)) : 0));
            const words b = right.bind(call, length);
            return tabulate(length, [&](int64_t i) { return a[i] - 5 * b[i]; });
          }};
}

input_tree gathered(const input_tree& values, const input_tree& keys) {
  constexpr int64_t table_length = 61;
  const jit::op to_index = jit::make_op<std::uint8_t>("[](uint64_t key) { return key % 61; }");
  return {jit::permutation_iterator(values.iterator, jit::transform_iterator(keys.iterator, to_index)),
          "gather(" + values.name + ", " + keys.name + ")", keys.is_bounded,
          [=](random_call& call, int64_t length) {
            const words table = values.bind(call, table_length);
            const words picks = keys.bind(call, length);
            return tabulate(length, [&](int64_t i) { return table[picks[i] % table_length]; });
          }};
}

// ---- Outputs

output_tree buffer_output(generator& random) {
  const integer_type item = random_integer_type(random);
  const jit::buffer<std::byte> buffer(item.type());
  return {buffer, item.name(),
          [=](random_call& call, const writes& values) { call.bind_output(buffer, item, values); }};
}

output_tree layout_output(generator& random) {
  const output_tree base = buffer_output(random);
  const jit::layout_iterator<2> layout(base.iterator);
  return {layout, "layout(" + base.name + ")", [=](random_call& call, const writes& values) {
            const words positions = bind_random_rows(call, layout, std::ssize(values));
            writes spread(positions.empty() ? 0 : positions.back() + 1);
            for (std::size_t i = 0; i < values.size(); ++i) spread[positions[i]] = values[i];
            base.bind(call, spread);
          }};
}

output_tree backwards(const output_tree& base) {
  return {jit::reverse_iterator(base.iterator), "reverse(" + base.name + ")",
          [=](random_call& call, const writes& values) { base.bind(call, reversed(values)); }};
}

output_tree strided(const output_tree& base) {
  const jit::strided_iterator sparse(base.iterator);
  return {sparse, "strided(" + base.name + ")", [=](random_call& call, const writes& values) {
            const word stride = 1 + call.below(3);
            call.bind_value(sparse, stride);
            writes spread(values.size() * stride - call.below(stride));
            for (std::size_t i = 0; i < values.size(); ++i) spread[i * stride] = values[i];
            base.bind(call, spread);
          }};
}

template <class Function>
writes mapped(writes values, const Function& function) {
  for (std::optional<word>& value : values) {
    if (value) value = function(*value);
  }
  return values;
}

output_tree transformed(const output_tree& base, const integer_type& item) {
  const auto scramble = scramble_into(item);
  return {jit::transform_output_iterator(base.iterator, scramble),
          item.name() + " transform(" + base.name + ")", [=](random_call& call, const writes& values) {
            const word key = call.bind_random_value(scramble, word_type);
            base.bind(call, mapped(values, [&](word x) { return item.wrap(3 * x + key); }));
          }};
}

output_tree zipped(const output_tree& left, const output_tree& right) {
  const jit::type field = word_type.type();
  const jit::type triple =
      jit::struct_type("triple", 24, 8, {{"a", field, 0}, {"b", field, 8}, {"c", field, 16}});
  const jit::op split =
      jit::make_op({.entry = "[](uint64_t x) { return triple{x, 0, ~x}; }", .result = triple});
  const jit::iterator parts = jit::zip_iterator(left.iterator, jit::discard_iterator(field), right.iterator);
  return {jit::transform_output_iterator(parts, split), "zip(" + left.name + ", discard, " + right.name + ")",
          [=](random_call& call, const writes& values) {
            left.bind(call, values);
            right.bind(call, mapped(values, [](word x) { return ~x; }));
          }};
}

output_tree scattered(const output_tree& base) {
  const jit::buffer<std::byte> indices(index_type.type());
  return {jit::permutation_iterator(base.iterator, indices), "scatter(" + base.name + ")",
          [=](random_call& call, const writes& values) {
            words places(values.size());
            std::iota(places.begin(), places.end(), 0);
            std::shuffle(places.begin(), places.end(), generator(call.below(1000)));
            call.bind_input(indices, index_type, places);
            writes moved(values.size());
            for (std::size_t i = 0; i < values.size(); ++i) moved[places[i]] = values[i];
            base.bind(call, moved);
          }};
}

}  // namespace

input_tree random_input(generator& random, int depth) {
  if (depth == 0) {
    constexpr std::array leaves{buffer_input,   buffer_input,   layout_input,
                                constant_input, counting_input, generated_input};
    return leaves.at(random() % leaves.size())(random);
  }
  const input_tree base = random_input(random, depth - 1);
  switch (random() % 6) {
    case 0:
      return taken(base);
    case 1:
      return backwards(base);
    case 2:
      return strided(base);
    case 3:
      return transformed(base, random_integer_type(random));
    case 4:
      return zipped(base, random_input(random, depth / 2));
    default:
      return gathered(random_input(random, depth / 2), base);
  }
}

output_tree random_output(generator& random, int depth) {
  if (depth == 0) return random() % 4 == 0 ? layout_output(random) : buffer_output(random);
  const output_tree base = random_output(random, depth - 1);
  switch (random() % 5) {
    case 0:
      return backwards(base);
    case 1:
      return strided(base);
    case 2:
      return transformed(base, random_integer_type(random));
    case 3:
      return zipped(base, random_output(random, depth / 2));
    default:
      return scattered(base);
  }
}

}  // namespace lanefold::test
