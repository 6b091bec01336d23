// Each call must give the one error that the comment before it begins. See check.cmake.
#include <tuple>
#include <vector>

#include <lanefold/lanefold.hpp>
#include <lanefold/sort.hpp>

namespace lf = lanefold;

// Generic code that looks in both namespaces still finds ours.
int first_of(lf::tuple<int, int> pair) {
  using std::get;
  return get<0>(pair);
}

void mistakes(lf::host_backend host, int* in, int* out, float* reals, const std::vector<int>& constant) {
  // error: the operator comes before init
  lf::reduce(host, in, out, 3, 0, lf::plus{});
  // error: a radix sort takes sort_order::ascending or sort_order::descending
  lf::radix_sort(host, in, out, 3, lf::greater{});
  // error: std::get cannot read a zip's item
  lf::transform(host, lf::zip_iterator(in, in), out, 3,
                [](auto pair) { return std::get<0>(pair) * std::get<1>(pair); });

  // error: the output must be a random-access iterator that the results can be written to
  lf::copy(host, in, constant, 3);
  // error: the count must be an integer
  lf::copy(host, constant, out, 1e3);
  // error: the indices of a gather or scatter must be integers
  lf::gather(host, in, reals, out, 3);
  // error: a sequence's start and step must be numbers
  lf::sequence(host, out, 3, in);
  // error: the predicate must take one item
  lf::all_of(host, in, out, 3, lf::less{});
}
