// Each declaration must give the one error that the comment before it begins. See check.cmake.
#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

void mistakes(int* items, float* reals) {
  // error: a permutation iterator's indices must be integers
  const lf::permutation_iterator gather(items, reals);
  // error: a transform iterator's function cannot be called with its base's items
  const lf::transform_iterator flipped(reals, lf::bit_not{});
  // error: a counting iterator counts in an integer or floating-point type
  const lf::counting_iterator<int*> addresses(items);
  // error: a count, length, stride or bit must be an integer
  const lf::strided_iterator every_other(items, 2.5);
  // error: to check a permutation's indices, the call must be able to read its count of results
  lf::unique(lf::host_backend{}, reals, lf::permutation_iterator(reals, items), lf::discard_iterator{}, 4);

  // error: a zip needs at least one part
  const lf::zip_iterator<> empty;
}
