// Linear recurrences in parallel: a moving average forwards, and discounted returns backwards.
//
// Each step of y = scale * y + shift is an affine map. Such maps compose associatively, so a scan solves
// every step at once. The iterators make the maps on the way in and drop them on the way out.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

namespace {

using series = std::vector<double>;

struct step {
  double scale;
  double shift;
};

struct compose {
  step operator()(step first, step second) const {
    return {first.scale * second.scale, second.scale * first.shift + second.shift};
  }
};

// y[i] = decay * y[i - 1] + gain * x[i], where y[-1] is `start`.
template <class Input, class Output>
void solve(Input x, Output y, std::int64_t count, double decay, double gain, double start) {
  const auto steps = lf::transform_iterator(x, [=](double value) { return step{decay, gain * value}; });
  const auto results = lf::transform_output_iterator(y, [](step so_far) { return so_far.shift; });
  lf::inclusive_scan(lf::host_backend{}, steps, results, count, compose{}, step{0, start});
}

series moving_average(const series& values, double weight) {
  series averages(values.size());
  solve(values.data(), averages.data(), std::ssize(values), 1 - weight, weight, values.front());
  return averages;
}

series discounted_returns(const series& rewards, double discount) {
  const std::int64_t count = std::ssize(rewards);
  series returns(count);
  const lf::reverse_iterator last_reward(rewards.data() + count);
  const lf::reverse_iterator last_return(returns.data() + count);
  solve(last_reward, last_return, count, discount, 1, 0);
  return returns;
}

series serial_moving_average(series values, double weight) {
  for (std::size_t i = 1; i < values.size(); ++i)
    values[i] = (1 - weight) * values[i - 1] + weight * values[i];
  return values;
}

series serial_discounted_returns(series rewards, double discount) {
  for (std::size_t i = rewards.size() - 1; i > 0; --i) rewards[i - 1] += discount * rewards[i];
  return rewards;
}

bool agree(const series& left, const series& right) {
  return std::ranges::equal(left, right, [](double a, double b) { return std::abs(a - b) < 1e-9; });
}

}  // namespace

int main() {
  constexpr double weight = 0.01;
  constexpr double discount = 0.99;

  std::mt19937 random;
  std::uniform_real_distribution<double> unit;
  series values(1'000'000);
  for (double& value : values) value = unit(random);

  const series averages = moving_average(values, weight);
  const series returns = discounted_returns(values, discount);

  if (!agree(averages, serial_moving_average(values, weight)) ||
      !agree(returns, serial_discounted_returns(values, discount))) {
    std::cerr << "The scans differ from serial loops.\n";
    return EXIT_FAILURE;
  }
  std::cout << "The last average is " << averages.back() << ", and the first return " << returns.front()
            << ".\n";
  return EXIT_SUCCESS;
}
