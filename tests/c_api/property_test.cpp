// Random iterator trees, item types, counts and addresses, against the serial loop.
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/random_tree.hpp"
#include "c_api/support/seeds.hpp"

namespace lanefold::test {
namespace {

using std::int64_t;

// Composes maps x -> scale * x + shift that fill the halves of an integer: associative, never commutative.
struct composition {
  integer_type accumulator;

  word operator()(word f, word g) const {
    const std::size_t half = 4 * accumulator.bytes;
    const word low = (word{1} << half) - 1;
    return accumulator.wrap(((f >> half | 1) * (g >> half | 1)) << half | (((g >> half | 1) * f + g) & low));
  }

  [[nodiscard]] jit::op op() const {
    return jit::make_op({.entry = "compose",
                         .source = "constexpr int half = " + std::to_string(4 * accumulator.bytes) + R"(;
        uint64_t compose(uint64_t f, uint64_t g) {
          const uint64_t low = (uint64_t{1} << half) - 1;
          return ((f >> half | 1) * (g >> half | 1)) << half | (((g >> half | 1) * f + g) & low);
        })",
                         .result = accumulator.type()});
  }

  [[nodiscard]] words convert(const words& values) const {
    return tabulate(std::ssize(values), [&](int64_t i) { return accumulator.wrap(values[i]); });
  }
};

writes as_writes(const words& values) { return {values.begin(), values.end()}; }

class Properties : public BackendTest {
 protected:
  void start(unsigned seed) {
    random.seed(seed);
    where.seed = backend() == jit::backend::simulator ? seed : 0;
  }

  input_tree some_input() { return random_input(random, static_cast<int>(random() % 4)); }
  output_tree some_output() { return random_output(random, static_cast<int>(random() % 3)); }

  // The largest border counts are thinned out at random, to keep the serial models quick.
  std::vector<int64_t> some_counts(std::size_t item_bytes) {
    std::vector<int64_t> counts = border_counts(item_bytes);
    std::erase_if(counts, [&](int64_t count) { return count > 4000 && random() % 3 != 0; });
    counts.push_back(static_cast<int64_t>(1 + random() % several_tiles(item_bytes)));
    return counts;
  }

  std::mt19937_64 random{0};  // NOLINT(bugprone-random-generator-seed)
  jit::target where = target();
};

INSTANTIATE_TEST_SUITE_P(, Properties, all_backends(), backend_name);

TEST_P(Properties, Scan) {
  for (const unsigned seed : seeds(4)) {
    start(seed);
    const input_tree in = some_input();
    const output_tree out = some_output();
    const input_tree init = random_input(random, 1);
    const output_tree total = random_output(random, 1);
    const composition compose{random_integer_type(random)};
    const bool is_exclusive = seed % 3 == 0;
    const bool has_init = seed % 3 != 2;
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << in.name << " into " << out.name << " as "
                                    << compose.accumulator.name());

    const jit::scan_options options{.total = total.iterator};
    const auto first = has_init ? std::optional(init.iterator) : jit::no_init;
    const jit::plan scan = is_exclusive ? jit::build_exclusive_scan(where, in.iterator, out.iterator,
                                                                    compose.op(), init.iterator, options)
                                        : jit::build_inclusive_scan(where, in.iterator, out.iterator,
                                                                    compose.op(), first, options);
    for (const int64_t count : some_counts(compose.accumulator.bytes)) {
      random_call call(backend(), random);
      std::optional<word> start;
      if (has_init) start = compose.convert(init.bind(call, 1)).front();
      const auto expected = fold_serially(compose.convert(in.bind(call, count)), compose, start);
      out.bind(call, as_writes(is_exclusive ? expected.exclusive : expected.inclusive));
      total.bind(call, {expected.total});
      ASSERT_NO_FATAL_FAILURE(call.run_and_check(scan, count));
    }
  }
}

TEST_P(Properties, Reduce) {
  for (const unsigned seed : seeds(3)) {
    start(~seed);
    const input_tree in = some_input();
    const output_tree out = some_output();
    const input_tree init = random_input(random, 1);
    const composition compose{random_integer_type(random)};
    const bool has_init = seed % 2 == 0;
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << in.name << " into " << out.name << " as "
                                    << compose.accumulator.name());

    const jit::plan reduce = jit::build_reduce(where, in.iterator, out.iterator, compose.op(),
                                               has_init ? std::optional(init.iterator) : jit::no_init);
    for (const int64_t count : some_counts(compose.accumulator.bytes)) {
      random_call call(backend(), random);
      std::optional<word> start;
      if (has_init) start = compose.convert(init.bind(call, 1)).front();
      out.bind(call, {fold_serially(compose.convert(in.bind(call, count)), compose, start).total});
      ASSERT_NO_FATAL_FAILURE(call.run_and_check(reduce, count));
    }
  }
}

TEST_P(Properties, Transform) {
  const jit::op blend = jit::make_op<word>("[](uint64_t a, uint64_t b) { return a - 7 * b; }");
  for (const unsigned seed : seeds(3)) {
    start(seed + (1U << 31));
    const input_tree left = some_input();
    const input_tree right = some_input();
    const output_tree out = some_output();
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << left.name << " and " << right.name
                                    << " into " << out.name);

    const jit::plan transform =
        jit::build_transform(where, {left.iterator, right.iterator}, out.iterator, blend);
    for (const int64_t count : some_counts(sizeof(word))) {
      random_call call(backend(), random);
      const words a = left.bind(call, count);
      const words b = right.bind(call, count);
      out.bind(call, as_writes(tabulate(count, [&](int64_t i) { return a[i] - 7 * b[i]; })));
      ASSERT_NO_FATAL_FAILURE(call.run_and_check(transform, count));
    }
  }
}

// Items of any size and alignment: a fold keeps its left operand's first byte and adds the others.
TEST_P(Properties, ItemsOfAnySize) {
  using bytes = std::vector<std::uint8_t>;
  for (const unsigned seed : seeds(2)) {
    start(seed);
    const std::size_t alignment = std::size_t{1} << random() % 5;
    const std::size_t size = alignment * (1 + random() % (seed % 2 == 0 ? 7 : 32));
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << size << " bytes aligned to " << alignment);

    const jit::type blob = jit::struct_type(
        "blob", size, alignment, {{"bytes", jit::array_type(jit::type_of<std::uint8_t>(), size), 0}});
    const jit::buffer<std::uint8_t> items(blob);
    const jit::op add = jit::make_op({.entry = R"([](blob a, const blob& b) {
        for (unsigned i = 1; i < sizeof a; ++i) a.bytes[i] += b.bytes[i];
        return a;
      })",
                                      .result = blob});
    const jit::plan scan = jit::build_inclusive_scan(where, items, items, add);
    for (const int64_t count : some_counts(size)) {
      bytes expected = random_items<std::uint8_t>(count * static_cast<int64_t>(size), 256);
      const auto results = upload(expected, alignment * (random() % 4));
      scan.compute(count, {items.bind(results)});
      for (std::size_t i = size; i < expected.size(); ++i) {
        expected[i] = expected[i - size] + (i % size == 0 ? 0 : expected[i]);
      }
      ASSERT_TRUE(same_items(results.read(), expected)) << "count " << count;
    }
  }
}

}  // namespace
}  // namespace lanefold::test
