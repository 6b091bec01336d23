// The device memory of all runs: random inputs, outputs, and the results to compare them with.
#pragma once

#include <cstdint>

#include "device/workloads.hpp"

namespace bench {

// Fills the inputs. The operands stay valid until the next call.
operands prepare(const workload& job, std::int64_t count);

// Moves the outputs aside as the expected ones, and poisons their place.
void keep_as_expected(const workload& job, const operands& on);

// Compares the outputs with the expected ones.
std::int64_t count_wrong_words(const workload& job, const operands& on);

}  // namespace bench
