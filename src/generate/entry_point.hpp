// The one extern "C" function of a program. The launchers declare its signatures too.
#pragma once

#include <string_view>

#include "describe/target.hpp"
#include "generate/entry_body.hpp"
#include "generate/source_writer.hpp"

namespace lanefold::runtime {

// `job` is the variable of `body` that holds the algorithm's job. `checks` is that of a check_job, or empty.
void write_algorithm_entry(source_writer& out, backend_kind backend, const entry_body& body,
                           std::string_view job, std::string_view checks);

// The statements of `body` do all the work, and can use the variable `count`.
void write_kernel_entry(source_writer& out, backend_kind backend, const entry_body& body);

}  // namespace lanefold::runtime
