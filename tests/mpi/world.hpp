// MPI for a test program, and ways to share a sequence out among its ranks.
//
// Every rank runs every test. Tests use EXPECT and never ASSERT, since a rank that left early would leave
// the others waiting.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include <lanefold/interop/mpi.hpp>

#include "support/backend.hpp"

namespace lanefold::test {

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

inline bool is_last_rank() { return own_rank() == rank_count() - 1; }
inline std::string last_rank() { return "rank " + std::to_string(rank_count() - 1); }

inline mpi_backend<tested_backend> world() { return {MPI_COMM_WORLD, backend()}; }

class mpi_environment : public testing::Environment {
  void SetUp() override {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    ASSERT_GE(rank_count(), 2) << "run this with scripts/run-ranks";
  }
  void TearDown() override { MPI_Finalize(); }
};

inline const testing::Environment* const mpi_lifetime =
    testing::AddGlobalTestEnvironment(new mpi_environment);

// How many items each rank has.
struct split {
  std::vector<std::int64_t> counts;

  [[nodiscard]] std::int64_t whole() const { return items_before(rank_count()); }
  [[nodiscard]] std::int64_t own_count() const { return counts[own_rank()]; }

  template <class T>
  [[nodiscard]] std::vector<T> own_part(const std::vector<T>& items) const {
    const auto first = items.begin() + items_before(own_rank());
    return {first, first + own_count()};
  }

 private:
  [[nodiscard]] std::int64_t items_before(int rank) const {
    return std::accumulate(counts.begin(), counts.begin() + rank, std::int64_t{0});
  }
};

// Bit r of `occupied` says whether rank r has items. Some ranks have one, and some have several tiles.
inline split split_among(unsigned occupied, std::int64_t most = 20'011) {
  const std::int64_t sizes[] = {most, 1, 33, 700};
  split parts;
  for (int rank = 0; rank < rank_count(); ++rank) {
    const bool has_items = (occupied >> rank & 1) != 0;
    parts.counts.push_back(has_items ? sizes[(rank + occupied) % 4] : 0);
  }
  return parts;
}

inline unsigned all_ranks() { return (1U << rank_count()) - 1; }

}  // namespace lanefold::test
