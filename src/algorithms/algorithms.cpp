#include "algorithms/algorithms.hpp"

#include <type_traits>

#include "refuse.hpp"

namespace lanefold::runtime {

blueprint generate(const description& described, const architecture& arch) {
  // A copy, because generating adds types to the builder.
  const description own = copy_description(*described.pieces, described.algorithm, described.future_count);
  own.pieces->aim_at(arch);

  const auto generate_one = [&]<class Algorithm>(const Algorithm& algorithm) {
    constexpr bool is_kernel = std::is_same_v<Algorithm, kernel_description>;
    constexpr bool needs_fixed_count = detail::is_one_of<Algorithm, kernel_description, segmented_description,
                                                         merge_sort_description, radix_sort_description>;
    if (own.future_count != nullptr && needs_fixed_count) {
      refuse("this algorithm takes no future count");
    }
    if constexpr (is_kernel) {
      return generate_kernel(*own.pieces, algorithm);
    } else {
      return write_blueprint(write_job(*own.pieces, algorithm), own.future_count);
    }
  };
  return std::visit(generate_one, own.algorithm);
}

}  // namespace lanefold::runtime
