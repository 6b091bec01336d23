// What all scans and reduces have in common on the host.
#pragma once

#include <lanefold/algorithms/fold/host_folder.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>

namespace lanefold::detail {

// These write the prefixes of items [first, end), starting from `sum`, and give the fold up to the end.

template <bool Exclusive, class Folder, class Out>
// NOLINTNEXTLINE(performance-unnecessary-value-param): no store can change a copy
sum_of<Folder> scan_in_order(sum_of<Folder> sum, const Folder folder, const Out out, int64 first, int64 end) {
  for (int64 index = first; index < end; ++index) {
    const sum_of<Folder> next = folder.combine(sum, folder.item(index));
    folder.write(out, index, Exclusive ? sum : next);
    sum = next;
  }
  return sum;
}

// A few items at a time are summed by themselves, so that the chain from sum to sum is shorter. That pays for
// the conversions to and from double.
template <bool Exclusive, class Folder, class Out>
// NOLINTNEXTLINE(performance-unnecessary-value-param): no store can change a copy
double scan_in_double(double sum, const Folder folder, const Out out, int64 first, int64 end) {
  constexpr int length = 4;
  for (; first + length <= end; first += length) {
    double sums[length];
    for (int item = 0; item < length; ++item) sums[item] = folder.item(first + item);
    for (int item = 1; item < length; ++item) sums[item] += sums[item - 1];
    const double before = sum;
    for (int item = 0; item < length; ++item) {
      const double next = before + sums[item];
      folder.write(out, first + item, Exclusive ? sum : next);
      sum = next;
    }
  }
  return scan_in_order<Exclusive>(sum, folder, out, first, end);
}

// Each run of items is scanned by itself, and joined to the fold of the runs before it.
template <bool Exclusive, class Folder, class Out>
// NOLINTNEXTLINE(performance-unnecessary-value-param): no store can change a copy
sum_of<Folder> scan_in_runs(sum_of<Folder> sum, const Folder folder, const Out out, int64 first, int64 end) {
  running_fold<Folder> earlier({sum, true});
  while (first < end) {
    const int64 run_end = first + smaller<int64>(longest_chain, end - first);
    const sum_of<Folder> before = earlier.so_far(folder).value;
    sum_of<Folder> in_run = folder.item(first);
    sum = folder.combine(before, in_run);
    folder.write(out, first, Exclusive ? before : sum);
    for (++first; first < run_end; ++first) {
      in_run = folder.combine(in_run, folder.item(first));
      const sum_of<Folder> next = folder.combine(before, in_run);
      folder.write(out, first, Exclusive ? sum : next);
      sum = next;
    }
    if (first < end) earlier.append(folder, in_run);
  }
  return sum;
}

// Carries `sum` through items [first, end), which a scan writes out on the way.
template <fold_kind Kind, class Folder, class Out>
partial<sum_of<Folder>> carry_through(partial<sum_of<Folder>> sum, const Folder& folder, const Out& out,
                                      int64 first, int64 end) {
  constexpr bool is_exclusive = Kind == fold_kind::exclusive_scan;
  if (first >= end) return sum;
  if constexpr (Kind == fold_kind::reduce) {
    const sum_of<Folder> total = folder.fold(first, end);
    return {sum.exists ? folder.combine(sum.value, total) : total, true};
  } else {
    if (!sum.exists) {
      // With nothing before it, the first run needs no joining.
      const int64 run_end = first + smaller<int64>(longest_chain, end - first);
      const sum_of<Folder> item = folder.item(first);
      folder.write(out, first, item);
      sum.value = scan_in_order<is_exclusive>(item, folder, out, first + 1, run_end);
      if (run_end == end) return {sum.value, true};
      first = run_end;
    }
    if constexpr (Folder::widens) {
      return {scan_in_double<is_exclusive>(sum.value, folder, out, first, end), true};
    } else if constexpr (Folder::rounds) {
      return {scan_in_runs<is_exclusive>(sum.value, folder, out, first, end), true};
    } else {
      return {scan_in_order<is_exclusive>(sum.value, folder, out, first, end), true};
    }
  }
}

}  // namespace lanefold::detail
