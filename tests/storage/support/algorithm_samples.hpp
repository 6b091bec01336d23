// Host plans that between them use every algorithm and member, and every way in which version 2 stored one.
// As with version_1_samples.hpp, samples were saved from these, so what they compute must never change.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "storage/support/plans.hpp"

namespace lanefold::test {

struct sample_plan {
  std::string name;
  std::function<jit::plan()> build;
  std::function<void(const owned_plan&)> check;
  int first_version = 2;  // It has a file for each format from this one on.
};

std::vector<sample_plan> algorithm_samples();

// Those of them that no earlier format can hold.
std::vector<sample_plan> version_3_samples();

}  // namespace lanefold::test
