// The collectives that a call needs, on host memory, with their failures as exceptions.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include <lanefold/core/error.hpp>

namespace lanefold::detail {

// A failure gets here only if the communicator's error handler returns.
inline void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, reason, &length);
  throw_error(error_code::device_failed, {"MPI could not ", action, ": ", reason});
}

class rank_group {
 public:
  static constexpr int root = 0;

  explicit rank_group(MPI_Comm communicator) : communicator_(communicator) {
    // MPI would end the process for these.
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (has_started == 0 || has_ended != 0) {
      throw_error(error_code::unavailable, {"MPI is not running: call between MPI_Init and MPI_Finalize"});
    }
    if (communicator == MPI_COMM_NULL) refuse({"the communicator is MPI_COMM_NULL"});

    int joins_two_groups = 0;
    check_mpi(MPI_Comm_test_inter(communicator, &joins_two_groups), "describe the communicator");
    if (joins_two_groups != 0) refuse({"the ranks of an intercommunicator have no one order: merge it"});
    check_mpi(MPI_Comm_rank(communicator, &rank_), "describe the communicator");
    check_mpi(MPI_Comm_size(communicator, &size_), "describe the communicator");
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == root; }

  // Gives size() if the condition holds on no rank.
  [[nodiscard]] int first_rank_where(bool holds) const {
    const int candidate = holds ? rank_ : size_;
    int first = size_;
    check_mpi(MPI_Allreduce(&candidate, &first, 1, MPI_INT, MPI_MIN, communicator_), "poll the ranks");
    return first;
  }

  template <class T>
  [[nodiscard]] std::vector<T> gather_everywhere(const T& own) const {
    std::vector<T> all(static_cast<std::size_t>(size_));
    check_mpi(MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, communicator_),
              "compare the ranks' calls");
    return all;
  }

  template <class T>
  void broadcast(T& value, int sender) const {
    check_mpi(MPI_Bcast(&value, sizeof(T), MPI_BYTE, sender, communicator_), "tell the other ranks");
  }

  // In these two, `all` has `bytes` for each rank, and matters only on the root.

  void gather(const void* own, void* all, int bytes) const {
    check_mpi(MPI_Gather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, root, communicator_), "collect totals");
  }

  void scatter(const void* all, void* own, int bytes) const {
    check_mpi(MPI_Scatter(all, bytes, MPI_BYTE, own, bytes, MPI_BYTE, root, communicator_), "send prefixes");
  }

 private:
  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace lanefold::detail
