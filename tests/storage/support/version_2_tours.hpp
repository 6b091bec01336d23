// Host plans that between them use every record and member that version 2 of the saved format added.
// As with tours.hpp, samples were saved from these, so what they compute must never change.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "storage/support/plans.hpp"

namespace lanefold::test {

struct tour {
  std::string name;
  std::function<jit::plan()> build;
  std::function<void(const owned_plan&)> check;
};

std::vector<tour> version_2_tours();

}  // namespace lanefold::test
