// Small real jobs, written as a user would write them.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"

namespace lanefold::test {
namespace {

struct linear_step {
  float weight;
  float value;
};

struct chain_steps {
  LANEFOLD_HOST_DEVICE linear_step operator()(linear_step earlier, linear_step later) const {
    return {earlier.weight * later.weight, later.weight * earlier.value + later.value};
  }
};

struct halve {
  LANEFOLD_HOST_DEVICE float operator()(float value) const { return value / 2; }
};

struct add_logarithms {
  LANEFOLD_HOST_DEVICE double operator()(double a, double b) const {
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
  }
};

struct candidate {
  int value;
  int index;
};

struct first_least {
  LANEFOLD_HOST_DEVICE candidate operator()(candidate a, candidate b) const {
    return b.value < a.value ? b : a;
  }
};

struct moments {
  double count;
  double mean;
  double squared_deviations;
};

struct merge_moments {
  LANEFOLD_HOST_DEVICE moments operator()(moments a, moments b) const {
    const double count = a.count + b.count;
    const double step = b.mean - a.mean;
    return {count, a.mean + step * b.count / count,
            a.squared_deviations + b.squared_deviations + step * step * a.count * b.count / count};
  }
};

struct is_quote {
  LANEFOLD_HOST_DEVICE bool operator()(char letter) const { return letter == '"'; }
};

struct is_separator {
  LANEFOLD_HOST_DEVICE int operator()(char letter, bool is_quoted) const {
    return letter == ',' && !is_quoted ? 1 : 0;
  }
};

// Items that are not kept go to slots of their own, from the far end backwards.
struct slot_of_item {
  int last;
  LANEFOLD_HOST_DEVICE int operator()(tuple<int, int, int> item) const {
    const auto [is_kept, kept_before, index] = item;
    return is_kept != 0 ? kept_before : last - (index - kept_before);
  }
};

std::vector<int> indices_of_ones(const buffer<int>& mask) {
  const std::int64_t count = mask.size();
  const auto ranks = buffer<int>::unwritten(count + 1);
  const auto indices = buffer<int>::unwritten(count);
  lanefold::exclusive_scan(backend(), mask.data(), ranks.data(), count, plus{}, 0,
                           total(ranks.data() + count));
  const transform_iterator slots(zip_iterator(mask.data(), ranks.data(), counting_iterator(0)),
                                 slot_of_item{static_cast<int>(count) - 1});
  lanefold::transform(backend(), counting_iterator(0), permutation_iterator(indices.data(), slots), count,
                      identity{});
  std::vector<int> kept = indices.read();
  kept.resize(ranks.read().back());
  return kept;
}

using Uses = backend_test;

TEST_F(Uses, RowOffsetsFromCountsInOneCall) {
  const buffer<int> counts{2, 0, 3};
  const auto offsets = buffer<int>::unwritten(4);
  lanefold::exclusive_scan(backend(), counts.data(), offsets.data(), 3, plus{}, 0, total(offsets.data() + 3));
  EXPECT_TRUE(holds(offsets, {0, 2, 2, 5}));
}

TEST_F(Uses, ExponentialMovingAverage) {
  const buffer<float> samples{2, 4, 8};
  const zip_iterator steps(constant_iterator(0.5F), transform_iterator(samples.data(), halve{}));
  lanefold::inclusive_scan(backend(), steps, zip_iterator(discard_iterator(), samples.data()), 3,
                           chain_steps{}, linear_step{0, 2});
  EXPECT_TRUE(holds(samples, {2, 3, 5.5}));
}

TEST_F(Uses, LogarithmOfACumulativeDistribution) {
  const buffer<double> logarithms{0, 0, 0};
  lanefold::inclusive_scan(backend(), logarithms.data(), logarithms.data(), 3, add_logarithms{});
  const std::vector<double> found = logarithms.read();
  EXPECT_EQ(found[0], 0);
  EXPECT_DOUBLE_EQ(found[1], std::log(2));
  EXPECT_DOUBLE_EQ(found[2], std::log(3));
}

TEST_F(Uses, ArgMinTakesTheFirstOfEqualItems) {
  for (const std::int64_t count : {std::int64_t{3}, many_tiles(sizeof(candidate))}) {
    const buffer values(tabulate(count, [=](std::int64_t index) { return index < count / 2 ? 4 : 1; }));
    const auto index = buffer<std::int64_t>::unwritten(1);
    lanefold::reduce(backend(), zip_iterator(values.data(), counting_iterator(0)),
                     zip_iterator(discard_iterator(), index.data()), count, first_least{});
    EXPECT_TRUE(holds(index, {count / 2}));
  }
}

TEST_F(Uses, MeanAndVarianceInOnePass) {
  const buffer<float> samples{1, 2, 3, 4};
  const auto out = buffer<moments>::unwritten(1);
  lanefold::reduce(backend(), zip_iterator(constant_iterator(1), samples.data(), constant_iterator(0)),
                   out.data(), 4, merge_moments{}, no_init, accumulator<moments>);
  EXPECT_DOUBLE_EQ(out.read().front().mean, 2.5);
  EXPECT_DOUBLE_EQ(out.read().front().squared_deviations, 5);
}

TEST_F(Uses, MaskToIndices) { EXPECT_TRUE(same_items(indices_of_ones({1, 0, 1, 1}), {0, 2, 3})); }

TEST_F(Uses, CsvSeparatorsByQuoteParity) {
  const buffer<char> text{'a', ',', '"', 'b', ',', 'c', '"', ',', 'd'};
  const auto is_quoted = buffer<bool>::unwritten(text.size());
  const auto separators = buffer<int>::unwritten(text.size());
  lanefold::inclusive_scan(backend(), transform_iterator(text.data(), is_quote{}), is_quoted.data(),
                           text.size(), bit_xor{});
  lanefold::transform(backend(), text.data(), is_quoted.data(), separators.data(), text.size(),
                      is_separator{});
  EXPECT_TRUE(same_items(indices_of_ones(separators), {1, 7}));
}

}  // namespace
}  // namespace lanefold::test
