// How one CPU thread folds items. Where the operator rounds, a long chain of steps would drift, so runs of
// items are folded by themselves and their totals are combined pairwise. The bracketing depends on positions
// alone.
#pragma once

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/core/partial.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

// The most steps in one chain of an operator that rounds.
inline constexpr int longest_chain = 32;

// The fold of the values appended so far. It is kept as the totals of 2^k of them, like a binary counter.
template <class Folder>
class running_fold {
  using sum_type = typename Folder::sum_type;
  static constexpr int levels = Folder::rounds ? 24 : 1;

 public:
  running_fold() = default;
  explicit running_fold(const partial<sum_type>& start) { restart(start); }

  void restart(const partial<sum_type>& start) {
    totals_[0] = start.value;
    count_ = depth_ = start.exists ? 1 : 0;
  }

  void append(const Folder& folder, sum_type total) {
    for (int64 carries = count_++; depth_ > 0 && (carries % 2 == 1 || depth_ == levels); carries /= 2) {
      total = folder.combine(totals_[--depth_], total);
    }
    totals_[depth_++] = total;
  }

  [[nodiscard]] partial<sum_type> so_far(const Folder& folder) const {
    if (depth_ == 0) return {};
    sum_type sum = totals_[depth_ - 1];
    for (int level = depth_ - 2; level >= 0; --level) sum = folder.combine(totals_[level], sum);
    return {sum, true};
  }

 private:
  packet<sum_type, levels> totals_;
  int64 count_ = 0;
  int depth_ = 0;
};

// An input and an operator, both in terms of the accumulator T. Loops work on a copy of it, so that the
// compiler knows that no store changes it.
template <class T, fold_kind Kind, class In, class Op>
struct host_folder {
  // In double, a running sum of floats neither drifts nor steps back where two brackets meet.
  static constexpr bool widens =
      Kind != fold_kind::reduce && is_same<T, float> && is_sum<unmarked_type<Op>, T>;
  static constexpr bool rounds = !widens && may_round<unmarked_type<Op>, T>;
  using sum_type = conditional<widens, double, T>;

  In in;
  Op op;

  [[nodiscard]] sum_type item(int64 index) const { return detail::convert<T>(access::read(in, index)); }

  template <class Init>
  [[nodiscard]] static partial<sum_type> start_from([[maybe_unused]] const Init& init,
                                                    [[maybe_unused]] int64 segment = 0) {
    if constexpr (has_init<Init>) {
      return {detail::convert<T>(read_init<on_host>(init, segment)), true};
    } else {
      return {};
    }
  }

  template <class Out>
  static void write(const Out& out, int64 index, const sum_type& sum) {
    access::write(out, index, detail::convert<T>(sum));
  }

  [[nodiscard]] sum_type combine(const sum_type& left, const sum_type& right) const {
    if constexpr (widens) {
      return left + right;
    } else {
      return detail::convert<T>(detail::call_on_host(unmarked(op), left, right));
    }
  }

  // The range has at least one item.
  [[nodiscard]] sum_type fold(int64 first, int64 end) const {
    if constexpr (interleaves && is_integer<T>) {
      return fold_integers(first, end);
    } else {
      return fold_in_runs(first, end);
    }
  }

 private:
  // Independent chains hide the operator's latency. Where the order is free they interleave, which lets the
  // compiler use vector instructions.
  static constexpr bool interleaves = widens || is_commutative<Op, T>;
  static constexpr int chains = clamped<int>(128 / sizeof(sum_type), 1, interleaves ? 64 : 4);

  // A step may fold several items of a chain pairwise, which makes a run longer but not its chains.
  static constexpr int rows = rounds && interleaves && is_number<T> ? 4 : 1;

  [[nodiscard]] sum_type fold_in_runs(int64 first, int64 end) const {
    constexpr int64 run = int64{chains} * rows * longest_chain;
    if (!rounds || end - first <= run) return fold_in_chains<rows>(first, end);
    running_fold<host_folder> runs;
    for (; end - first > run; first += run) runs.append(*this, fold_in_chains<rows>(first, first + run));
    runs.append(*this, fold_in_chains<rows>(first, end));
    return runs.so_far(*this).value;
  }

  template <int Rows>
  [[nodiscard]] sum_type fold_rows(int64 first) const {
    if constexpr (Rows == 1) {
      return item(first);
    } else {
      return combine(fold_rows<Rows / 2>(first), fold_rows<Rows / 2>(first + int64{Rows / 2} * chains));
    }
  }

  template <int Rows>
  [[nodiscard]] sum_type fold_in_chains(int64 first, int64 end) const {
    constexpr int64 step_items = int64{Rows} * chains;
    const auto fold_rest = [&](int64 from) {
      if constexpr (Rows > 1) {
        return fold_in_chains<1>(from, end);
      } else {
        return fold_in_order(from, end);
      }
    };
    const int64 steps = (end - first) / step_items;
    if (steps == 0) return fold_rest(first);

    const auto item_of = [&](int chain, int64 step) {
      return fold_rows<Rows>(first + (interleaves ? step * step_items + chain : chain * steps + step));
    };
    packet<sum_type, chains> sums;
    for (int chain = 0; chain < chains; ++chain) sums[chain] = item_of(chain, 0);
    for (int64 step = 1; step < steps; ++step) {
      for (int chain = 0; chain < chains; ++chain) sums[chain] = combine(sums[chain], item_of(chain, step));
    }
    const sum_type sum = total_of<chains>(sums);
    const int64 rest = first + steps * step_items;
    return rest < end ? combine(sum, fold_rest(rest)) : sum;
  }

  // Combines the first Count chains.
  template <int Count>
  [[nodiscard]] sum_type total_of(packet<sum_type, chains>& sums) const {
    if constexpr (interleaves && Count > 1) {
      constexpr int kept = divide_up(Count, 2);
      for (int chain = 0; chain < Count / 2; ++chain) sums[chain] = combine(sums[chain], sums[kept + chain]);
      return total_of<kept>(sums);
    } else {
      sum_type sum = sums[0];
      for (int chain = 1; chain < Count; ++chain) sum = combine(sum, sums[chain]);
      return sum;
    }
  }

  // A compiler interleaves integers by itself, and GCC 12 loses items when it vectorises our chains of them.
  // Unrolling wins back most of their speed, but nvcc warns of the pragma.
  [[nodiscard]] sum_type fold_integers(int64 first, int64 end) const {
    sum_type sum = item(first);
#if !defined(__NVCC__)
#pragma GCC unroll 4
#endif
    for (int64 index = first + 1; index < end; ++index) sum = combine(sum, item(index));
    return sum;
  }

  [[nodiscard]] sum_type fold_in_order(int64 first, int64 end) const {
    sum_type sum = item(first);
    for (int64 index = first + 1; index < end; ++index) sum = combine(sum, item(index));
    return sum;
  }
};

template <class T, fold_kind Kind, class In, class Op>
host_folder<T, Kind, In, Op> make_host_folder(const In& in, const Op& op) {
  return {in, op};
}

template <class Folder>
using sum_of = typename plain<Folder>::sum_type;

template <class Folder>
running_fold<Folder> fold_from(const Folder& /*folder*/, const partial<sum_of<Folder>>& start) {
  return running_fold<Folder>(start);
}

}  // namespace lanefold::detail
