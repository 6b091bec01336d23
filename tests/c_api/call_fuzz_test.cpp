// Random compute calls: any status will do, but never a crash or an internal error. It runs under
// AddressSanitizer and UndefinedBehaviorSanitizer, as does the library that it links.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <map>
#include <vector>

#include <gtest/gtest.h>

#include "c_api/support/dice.hpp"
#include "c_api/support/seeds.hpp"

namespace lanefold::test {
namespace {

// Memory of exactly the size that is claimed for it, so that the sanitizer sees any access beyond.
class call_memory {
 public:
  explicit call_memory(dice& roll) : roll_(roll) {}

  lf_arg buffer(std::size_t bytes) {
    if (roll_.rarely()) bytes = roll_.below(bytes + 9);
    const std::size_t offset = roll_.rarely() ? roll_.below(8) : 0;
    std::byte* data = blocks_.emplace_back(offset + bytes).data() + offset;
    return {roll_.rarely() ? nullptr : data, bytes};
  }

  lf_arg value(std::size_t sensible) { return values({sensible}); }

  lf_arg values(std::initializer_list<std::size_t> sensible) {
    std::vector<std::int64_t> chosen;
    for (const std::size_t each : sensible) chosen.push_back(roll_.usually(static_cast<std::int64_t>(each)));
    const std::size_t bytes = chosen.size() * sizeof(std::int64_t);
    const lf_arg made = buffer(bytes);
    if (made.data != nullptr && made.bytes == bytes)
      std::memcpy(const_cast<void*>(made.data), chosen.data(), bytes);
    return made;
  }

  // Integers below `limit`, ascending if asked. Now and then one is far out of place.
  lf_arg integers(std::size_t count, std::size_t limit, bool ascend = false) {
    std::vector<std::int32_t> items(count);
    for (std::int32_t& item : items)
      item = static_cast<std::int32_t>(roll_.below(std::max<std::size_t>(limit, 1)));
    if (ascend) std::ranges::sort(items);
    for (int tries = 0; tries < 4 && count > 0; ++tries) {
      std::int32_t& item = items[roll_.below(count)];
      item = roll_.usually(item);
    }
    const lf_arg made = buffer(count * sizeof(std::int32_t));
    if (made.data != nullptr && count > 0) {
      std::memcpy(const_cast<void*>(made.data), items.data(),
                  std::min(made.bytes, count * sizeof(std::int32_t)));
    }
    return made;
  }

 private:
  dice& roll_;
  std::vector<std::vector<std::byte>> blocks_;
};

// Gives the args for `count` items. `extent` is a small number that divides it.
using make_args = std::function<std::vector<lf_arg>(call_memory&, std::size_t count, std::size_t extent)>;

lf_status random_call(const jit::plan& plan, const make_args& args_for, dice& roll) {
  const std::size_t extent = 1 + roll.below(roll.below(2) == 0 ? 3 : 40);
  const std::size_t count = roll.below(roll.rarely() ? 40'000 : 300) / extent * extent;
  call_memory memory(roll);
  std::vector<lf_arg> args = args_for(memory, count, extent);
  if (roll.rarely()) args[roll.below(args.size())] = roll.pick(args);
  if (roll.rarely()) args = {args.begin(), args.begin() + static_cast<int>(roll.below(args.size()))};

  auto call = roll.versioned<lf_call>(1);
  call.count = roll.usually(static_cast<std::int64_t>(count));
  call.args = roll.rarely() ? nullptr : args.data();
  call.arg_count = args.size();
  std::size_t scratch_bytes = 0;
  if (lf_plan_scratch_bytes(plan.get(), &call, &scratch_bytes) == LF_OK && scratch_bytes < 1 << 20 &&
      roll.below(2) == 0) {
    const lf_arg scratch = memory.buffer(scratch_bytes);
    call.scratch = const_cast<void*>(scratch.data);
    call.scratch_bytes = scratch.bytes;
  }
  return lf_plan_compute(plan.get(), &call);
}

using buffer = jit::buffer<std::int32_t>;

// Slots come in the order of the build function's arguments, as the args below do.
void fuzz(const std::function<jit::plan(const jit::target&)>& build, const make_args& args_for,
          unsigned calls = 300) {
  for (const jit::backend backend : {jit::backend::host, jit::backend::simulator}) {
    // The generated code is instrumented too, or it could overrun a buffer unseen.
    const jit::plan plan = build({.backend = backend,
                                  .options = {"-fsanitize=address", "-O0"},
                                  .tiny_tiles = backend == jit::backend::simulator});
    std::map<lf_status, int> outcomes;
    for (const unsigned seed : seeds(calls)) {
      dice roll(seed);
      const lf_status status = random_call(plan, args_for, roll);
      ASSERT_TRUE(status != LF_INTERNAL && status != LF_DEVICE_FAILED)
          << "seed " << seed << ": " << lf_last_error();
      ++outcomes[status];
    }
    for (const lf_status status : {LF_OK, LF_INVALID}) EXPECT_GT(outcomes[status], 0) << status;
  }
}

TEST(Fuzz, CallsOfAScan) {
  const auto build = [](const jit::target& where) {
    const jit::iterator items = jit::reverse_iterator(jit::strided_iterator(jit::take_iterator(buffer())));
    return jit::build_exclusive_scan(where, items, jit::buffer<std::int64_t>(), jit::plus{},
                                     jit::value<std::int64_t>(), {.total = buffer()});
  };
  const auto args = [](call_memory& memory, std::size_t count, std::size_t stride) {
    return std::vector{memory.buffer(4 * count * stride),
                       memory.value(count * stride),
                       memory.value(stride),
                       memory.buffer(8 * count),
                       memory.value(7),
                       memory.buffer(4)};
  };
  fuzz(build, args, 1500);
}

TEST(Fuzz, CallsOfATransposingCopy) {
  const auto build = [](const jit::target& where) {
    const jit::layout_iterator<2> in(jit::buffer<std::int16_t>(), /*is_transposed=*/true);
    return jit::build_transform(where, in, jit::layout_iterator<2>(buffer()), jit::identity{});
  };
  fuzz(build, [](call_memory& memory, std::size_t count, std::size_t width) {
    const std::size_t height = count / width;
    return std::vector{memory.buffer(2 * count), memory.values({0, height, width, 1, height}),
                       memory.buffer(4 * (count + height)), memory.values({1, height, width, width + 1, 1})};
  });
}

TEST(Fuzz, CallsOfACheckedGatherBySegments) {
  const auto build = [](jit::target where) {
    where.checked = true;
    return jit::build_segmented_reduce(where, jit::permutation_iterator(buffer(), buffer()),
                                       jit::offset_segments(buffer(), {}), buffer());
  };
  fuzz(build, [](call_memory& memory, std::size_t count, std::size_t segments) {
    return std::vector{memory.integers(9, 100), memory.integers(count, 9),
                       memory.integers(segments + 1, count + 1, true), memory.value(segments),
                       memory.buffer(4 * segments)};
  });
}

// A kernel that has found bad offsets goes on to its end, with no access outside the call's memory.
TEST(LongFuzz, CallsByOffsetsAndRanges) {
  fuzz(
      [](const jit::target& where) {
        return jit::build_segmented_inclusive_scan(where, buffer(), jit::offset_segments(buffer(), {}),
                                                   buffer());
      },
      [](call_memory& memory, std::size_t count, std::size_t segments) {
        return std::vector{memory.buffer(4 * count), memory.integers(segments + 1, count + 1, true),
                           memory.value(segments), memory.buffer(4 * count)};
      });
  fuzz(
      [](const jit::target& where) {
        return jit::build_segmented_reduce(where, buffer(), jit::range_segments(buffer(), buffer(), {}),
                                           buffer());
      },
      [](call_memory& memory, std::size_t count, std::size_t segments) {
        return std::vector{memory.buffer(4 * count), memory.integers(segments, count / 2),
                           memory.integers(segments, count + 1), memory.value(segments),
                           memory.buffer(4 * segments)};
      });
}

TEST(LongFuzz, CallsByRowsAndColumns) {
  fuzz(
      [](const jit::target& where) {
        return jit::build_segmented_reduce(where, buffer(), jit::fixed_segments({}), buffer());
      },
      [](call_memory& memory, std::size_t count, std::size_t length) {
        return std::vector{memory.buffer(4 * count), memory.value(length), memory.buffer(4 * count / length)};
      });
  fuzz(
      [](const jit::target& where) {
        return jit::build_segmented_reduce(where, buffer(), jit::column_segments({}, {}), buffer());
      },
      [](call_memory& memory, std::size_t count, std::size_t width) {
        return std::vector{memory.buffer(4 * count), memory.value(count / width), memory.value(width),
                           memory.buffer(4 * width)};
      });
}

TEST(LongFuzz, CallsWithShortOutputsAndAFutureCount) {
  // Two inputs, two outputs with room for a share of them, the count of results, and that of the items.
  const auto args = [](call_memory& memory, std::size_t count, std::size_t share) {
    return std::vector{
        memory.integers(count, 2),      memory.integers(count, 2), memory.buffer(4 * (count / share)),
        memory.buffer(4 * (count / 3)), memory.buffer(4),          memory.integers(1, 2 * count)};
  };
  fuzz(
      [](const jit::target& where) {
        return jit::build_partition_flagged(where, buffer(), buffer(), buffer(), buffer(), buffer(),
                                            {buffer()});
      },
      args);
  fuzz(
      [](const jit::target& where) {
        return jit::build_unique_by_key(where, buffer(), buffer(), buffer(), buffer(), buffer(),
                                        jit::equal_to{}, {buffer()});
      },
      args);
  fuzz(
      [](const jit::target& where) {
        return jit::build_reduce_by_key(where, buffer(), buffer(), buffer(), buffer(), buffer(), jit::plus{},
                                        jit::no_init, {.future_count = buffer()});
      },
      args);
}

TEST(LongFuzz, CallsOfSorts) {
  fuzz(
      [](const jit::target& where) {
        return jit::build_radix_sort_by_key(where, buffer(), buffer(), buffer(), buffer(),
                                            jit::sort_order::ascending, jit::bit_range{});
      },
      [](call_memory& memory, std::size_t count, std::size_t end_bit) {
        return std::vector{memory.integers(count, 1000), memory.buffer(4 * count),  memory.buffer(4 * count),
                           memory.buffer(4 * count),     memory.value(end_bit / 2), memory.value(end_bit)};
      },
      60);

  // The order contradicts itself, and the offsets are sometimes bad.
  fuzz(
      [](const jit::target& where) {
        return jit::build_segmented_sort(where, buffer(), jit::offset_segments(buffer(), {}), buffer(),
                                         jit::not_equal_to{});
      },
      [](call_memory& memory, std::size_t count, std::size_t segments) {
        return std::vector{memory.integers(count, 3), memory.integers(segments + 1, count + 1, true),
                           memory.value(segments), memory.buffer(4 * count)};
      },
      60);
}

TEST(LongFuzz, CallsOfHistogramsAndSearches) {
  fuzz(
      [](const jit::target& where) {
        return jit::build_lower_bound(where, buffer(), {}, buffer(), buffer());
      },
      [](call_memory& memory, std::size_t count, std::size_t sorted) {
        return std::vector{memory.integers(sorted, 100, true), memory.value(sorted),
                           memory.integers(count, 100), memory.buffer(4 * count)};
      });
  fuzz(
      [](const jit::target& where) {
        return jit::build_histogram(where, buffer(), jit::bin_edges(buffer(), {}), buffer());
      },
      [](call_memory& memory, std::size_t count, std::size_t bins) {
        return std::vector{memory.integers(count, 100), memory.integers(bins + 1, 100, true),
                           memory.value(bins), memory.buffer(4 * bins)};
      });

  using level = jit::value<std::int64_t>;
  fuzz(
      [](const jit::target& where) {
        return jit::build_histogram(where, buffer(), jit::even_bins({}, level(), level()),
                                    jit::reverse_iterator(buffer()));
      },
      [](call_memory& memory, std::size_t count, std::size_t bins) {
        return std::vector{memory.integers(count, 100), memory.value(bins), memory.value(5), memory.value(90),
                           memory.buffer(4 * bins)};
      });
}

}  // namespace
}  // namespace lanefold::test
