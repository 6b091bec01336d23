// Each call must give the one error that the comment before it begins. See check.cmake.
#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

struct too_large {
  char bytes[513];
};

void mistakes(lf::host_backend host, const int* in, int* out, too_large* large) {
  // error: an input must be a random-access iterator that can be read
  lf::reduce(host, lf::discard_iterator(), out, 3);
  // error: the output must be a random-access iterator that the results can be written to
  lf::reduce(host, out, in, 3);
  // error: items must be trivially copyable, of at most 512 bytes
  lf::reduce(host, large, large, 3, [](too_large first, too_large) { return first; });
  // error: the operator must take two accumulators
  lf::reduce(host, in, out, 3, [](int, int) {});
  // error: init must be a value that converts to the accumulator
  lf::reduce(host, in, out, 3, lf::plus{}, lf::future(large), lf::accumulator<int>);
  // error: the count must be an integer
  lf::reduce(host, in, out, 2.7);

  // error: after init come only
  lf::reduce(host, in, out, 3, lf::plus{}, 0, lf::total(out));
}
