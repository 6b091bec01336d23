// Each call must give the one error that the comment before it begins. See check.cmake.
#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

void mistakes(lf::host_backend host, int* in, int* out) {
  // error: transform takes (back end, inputs..., output, count, op)
  lf::transform(host, in, out, lf::negate{});
  // error: the operator cannot be called with one item of each input
  lf::transform(host, in, in, out, 3, [](int x) { return x; });
  // error: the output must be a random-access iterator that the results can be written to
  lf::transform(host, lf::zip_iterator(in, in, in), lf::zip_iterator(out, out), 3, lf::identity{});
  // error: the count must be an integer
  lf::transform(host, in, out, 2.7, lf::negate{});

  // error: an input must be a random-access iterator that can be read
  lf::transform(host, 5, out, 3, lf::negate{});
}
