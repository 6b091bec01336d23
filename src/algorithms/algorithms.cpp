#include "algorithms/algorithms.hpp"

namespace lanefold::runtime {
namespace {

struct generator {
  builder* pieces;

  blueprint operator()(const scan_description& scan) const { return generate_scan(*pieces, scan); }
  blueprint operator()(const fold_description& reduce) const { return generate_reduce(*pieces, reduce); }
  blueprint operator()(const transform_description& map) const { return generate_transform(*pieces, map); }
  blueprint operator()(const kernel_description& kernel) const { return generate_kernel(*pieces, kernel); }
};

}  // namespace

blueprint generate(const description& described, const architecture& arch) {
  // A copy, because generating adds types to the builder.
  const description own = copy_description(*described.pieces, described.algorithm);
  own.pieces->aim_at(arch);
  return std::visit(generator{own.pieces.get()}, own.algorithm);
}

}  // namespace lanefold::runtime
