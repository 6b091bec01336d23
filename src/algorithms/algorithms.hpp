// The glue for each algorithm: it checks a description and writes the job that the templates would make.
#pragma once

#include "describe/description.hpp"
#include "generate/blueprint.hpp"

namespace lanefold::runtime {

// Leaves the description as it is, so threads may share one. Only CUDA reads `arch`, to choose overloads.
blueprint generate(const description& described, const architecture& arch);

blueprint generate_scan(builder& pieces, const scan_description& scan);
blueprint generate_reduce(builder& pieces, const fold_description& reduce);
blueprint generate_transform(builder& pieces, const transform_description& transform);
blueprint generate_kernel(builder& pieces, const kernel_description& kernel);

}  // namespace lanefold::runtime
