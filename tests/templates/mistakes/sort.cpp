// Each call must give the one error that the comment before it begins. See check.cmake.
#include <lanefold/merge.hpp>
#include <lanefold/sort.hpp>
#include <lanefold/top_k.hpp>

namespace lf = lanefold;

struct point {
  int x, y;
};

void mistakes(lf::host_backend host, const int* in, int* out, point* points, long* keys) {
  // error: the order must take two keys
  lf::merge_sort(host, points, points, 3);
  // error: the count must be an integer
  lf::merge_sort(host, in, out, 2.7F);

  // error: a count, length, stride or bit must be an integer
  lf::segmented_sort(host, in, lf::fixed_segments(2.7), out, 3);

  // error: commutative(...) marks an operator, not an equality, order
  lf::merge_sort(host, in, out, 3, lf::commutative(lf::less{}));

  // error: a radix sort's keys must be real numbers
  lf::radix_sort(host, points, points, 3);
  // error: a radix sort's options are
  lf::radix_sort(host, in, out, 3, lf::sort_order::ascending, 8);
  // error: a sort's output would narrow its keys or values
  lf::radix_sort_by_key(host, keys, keys + 3, out, out + 3, 3);
  // error: an output of ordered keys or values would narrow them
  lf::merge(host, keys, 3, keys + 3, 3, out);
  // error: a sort's segments must be
  lf::segmented_sort(host, in, lf::column_segments(3, 1), out, 3);
  // error: the output must be a random-access iterator
  lf::merge_sort_by_key(host, in, points, out, out, 3);
  // error: segmented calls, reversed scans and top-k take no future count
  lf::segmented_sort(host, in, lf::fixed_segments(2), out, lf::future_count(in, 3));
  // error: a sort's options are
  lf::sort(host, in, out, 3, lf::less{}, lf::bit_range(0, 8));
  // error: counts and indices need an output
  lf::top_k(host, in, out, points, 3, 1);
}
