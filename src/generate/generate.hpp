// From a description to the code of its plan.
#pragma once

#include "describe/description.hpp"
#include "generate/generated_code.hpp"

namespace lanefold::runtime {

// Leaves the description as it is, so threads may share one. Only CUDA reads `arch`, to choose overloads.
generated_code generate(const description& described, const architecture& arch);

generated_code generate_kernel(builder& pieces, const kernel_description& kernel);

}  // namespace lanefold::runtime
