// Each call must give the one error that the comment before it begins. See check.cmake.
#include <vector>

#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

static_assert(lf::detail::access::is_readable<std::vector<bool>::iterator>());
static_assert(!lf::detail::access::accepts<std::vector<bool>::iterator, bool>());
static_assert(!lf::detail::access::accepts<lf::reverse_iterator<std::vector<bool>::iterator>, bool>());

struct point {
  int x, y;
};

void mistakes(lf::host_backend host, const int* in, int* out, const float* reals, point* points) {
  // error: the count must be an integer, or future_count
  lf::inclusive_scan(host, in, out, lf::future_count(reals, 3));
  // error: segmented calls, reversed scans and top-k take no future count
  lf::segmented_reduce(host, in, lf::fixed_segments(2), out, lf::future_count(in, 3));
  // error: segments must be offset_segments, range_segments or row_segments over integers
  lf::segmented_reduce(host, in, lf::offset_segments(reals, 2), out, 3);
  // error: an exclusive scan needs an init
  lf::exclusive_scan_by_key(host, in, in, out, 3);
  // error: the equality must take two keys
  lf::reduce_by_key(host, points, in, points, out, out, 3);
  // error: commutative(...) marks an operator, not an equality
  lf::reduce_by_key(host, in, in, out, out, out, 3, lf::plus{}, 0,
                    lf::key_equal(lf::commutative(lf::equal_to{})));

  // error: key_equal(...) follows the init of a scan or reduce by key
  lf::unique(host, in, out, out, 3, lf::key_equal(lf::equal_to{}));

  // error: the predicate must take one item
  lf::select(host, in, out, out, 3, lf::less{});
  // error: the flags must be an input of items that convert to bool
  lf::select_flagged(host, in, points, out, out, 3);
  // error: the output must be a random-access iterator
  lf::partition(host, in, out, points, out, 3, lf::identity{});
  // error: counts and indices need an output
  lf::unique(host, in, out, 0, 3);
  // error: this algorithm's only option is scratch
  lf::run_length_encode(host, in, out, out, out, 3, lf::equal_to{}, lf::accumulator<int>);
  // error: bins must be even_bins or bin_edges
  lf::histogram(host, in, 256, out, 3);
  // error: a histogram's samples must be real numbers
  lf::histogram(host, points, lf::even_bins(4, 0, 4), out, 3);
  // error: the ordering must compare a sorted item with a query
  lf::lower_bound(host, points, 3, in, out, 3);
  // error: the items cannot be compared
  lf::arg_min(host, points, points, out, 3);
  // error: the function cannot be called with an item
  lf::for_each(host, in, 3, [](int& item) { item = 0; });
}
