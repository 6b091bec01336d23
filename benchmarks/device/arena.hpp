// The device memory of all runs: random inputs, outputs, and the results to compare them with.
#pragma once

#include <cstdint>

#include "device/workloads.hpp"

namespace bench {

// Fills the inputs. The operands stay valid until the next call.
operands prepare(const workload& job, std::int64_t count);

// Whether the expected outputs are still those of this workload and count.
bool has_expected(const workload& job, const operands& on);

// Moves the outputs aside as the expected ones, and poisons their place.
void keep_as_expected(const workload& job, const operands& on);

// Compares the outputs with the expected ones.
std::int64_t count_wrong_words(const workload& job, const operands& on);

// CUB's partition leaves the rejected items at the end of its one output, in reverse. This gives them our
// layout.
void move_rest_to_second_output(const operands& on);

}  // namespace bench
