// The glue for each algorithm: it checks a description and writes the job that the templates would make.
#pragma once

#include "describe/description.hpp"
#include "generate/blueprint.hpp"

namespace lanefold::runtime {

// Leaves the description as it is, so threads may share one. Only CUDA reads `arch`, to choose overloads.
blueprint generate(const description& described, const architecture& arch);

job_recipe write_job(builder& pieces, const scan_description& scan);
job_recipe write_job(builder& pieces, const fold_description& reduce);
job_recipe write_job(builder& pieces, const transform_description& transform);
job_recipe write_job(builder& pieces, const segmented_description& segmented);
job_recipe write_job(builder& pieces, const scan_by_key_description& scan);
job_recipe write_job(builder& pieces, const reduce_by_key_description& reduce);
job_recipe write_job(builder& pieces, const run_length_description& encode);
job_recipe write_job(builder& pieces, const select_description& select);
job_recipe write_job(builder& pieces, const unique_description& unique);
job_recipe write_job(builder& pieces, const histogram_description& histogram);
job_recipe write_job(builder& pieces, const search_description& search);
job_recipe write_job(builder& pieces, const for_each_description& visit);
job_recipe write_job(builder& pieces, const extremum_description& extremum);
job_recipe write_job(builder& pieces, const merge_sort_description& sort);
job_recipe write_job(builder& pieces, const radix_sort_description& sort);

blueprint generate_kernel(builder& pieces, const kernel_description& kernel);

}  // namespace lanefold::runtime
