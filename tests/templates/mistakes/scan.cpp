// Each call must give the one error that the comment before it begins. See check.cmake.
#include <list>
#include <string>

#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

struct point {
  float x;
  float y;
};

void mistakes(lf::host_backend host, int* in, int* out, point* points, std::string* names,
              std::list<int>& list) {
  // error: the first argument must be a back end
  lf::inclusive_scan(in, in + 3, out, 3);
  // error: an exclusive scan needs an init
  lf::exclusive_scan(host, in, out, 3);
  // error: an input must be a random-access iterator that can be read
  lf::inclusive_scan(host, list.begin(), out, 3);
  // error: the output must be a random-access iterator that the results can be written to
  lf::inclusive_scan(host, in, lf::counting_iterator(0), 3);
  // error: items must be trivially copyable
  lf::inclusive_scan(host, names, names, 3);
  // error: init must be a value that converts to the accumulator, or future(iterator)
  lf::exclusive_scan(host, in, out, 3, lf::plus{}, in);
  // error: the input's items do not convert to the accumulator
  lf::exclusive_scan(host, in, points, 3, lf::plus{}, point{});
  // error: the operator must take two accumulators
  lf::inclusive_scan(host, points, points, 3, lf::maximum{});
  // error: the operator is not associative
  lf::inclusive_scan(host, in, out, 3, lf::minus{});
  // error: the accumulator cannot be written to total's iterator
  lf::exclusive_scan(host, in, out, 3, lf::plus{}, 0, lf::total(points));
  // error: options come after the operator and init
  lf::inclusive_scan(host, in, out, 3, lf::plus{}, lf::total(out));
  // error: after init come only
  lf::exclusive_scan(host, in, out, 3, lf::plus{}, 0, lf::total(out), lf::total(out));
}
