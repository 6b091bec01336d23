// The link between the ranks of an MPI communicator, with its failures as exceptions.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <numeric>
#include <vector>

#include <lanefold/interop/mpi/protocol/link.hpp>

namespace lanefold::detail {

// A failure gets here only if the communicator's error handler returns.
inline void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, reason, &length);
  throw_error(error_code::device_failed, {"MPI could not ", action, ": ", reason});
}

// Messages of known sizes that lie end to end, as MPI takes them.
struct message_row {
  std::vector<int> sizes;
  std::vector<int> starts;
  message bytes;

  explicit message_row(std::vector<int> all) : sizes(std::move(all)), starts(sizes.size()) {
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
    bytes.resize(static_cast<std::size_t>(starts.back()) + static_cast<std::size_t>(sizes.back()));
  }

  [[nodiscard]] std::vector<message> split() const {
    std::vector<message> messages;
    messages.reserve(sizes.size());
    for (std::size_t rank = 0; rank < sizes.size(); ++rank)
      messages.push_back(bytes.substr(starts[rank], sizes[rank]));
    return messages;
  }
};

class rank_group final : public rank_link {
 public:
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

  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(rank_); }

  [[nodiscard]] std::vector<message> tell_all(const message& own) const override {
    const auto own_size = static_cast<int>(own.size());
    std::vector<int> sizes(static_cast<std::size_t>(size_));
    check_mpi(MPI_Allgather(&own_size, 1, MPI_INT, sizes.data(), 1, MPI_INT, communicator_),
              "poll the ranks");
    message_row all(std::move(sizes));
    if (!all.bytes.empty()) {
      check_mpi(MPI_Allgatherv(own.data(), own_size, MPI_BYTE, all.bytes.data(), all.sizes.data(),
                               all.starts.data(), MPI_BYTE, communicator_),
                "tell the other ranks");
    }
    return all.split();
  }

  [[nodiscard]] std::vector<message> tell_each(const std::vector<message>& own) const override {
    std::vector<int> sizes(own.size());
    for (std::size_t rank = 0; rank < own.size(); ++rank) sizes[rank] = static_cast<int>(own[rank].size());
    message_row sent(sizes);
    for (std::size_t rank = 0; rank < own.size(); ++rank)
      own[rank].copy(sent.bytes.data() + sent.starts[rank], own[rank].size());
    check_mpi(MPI_Alltoall(sent.sizes.data(), 1, MPI_INT, sizes.data(), 1, MPI_INT, communicator_),
              "poll the ranks");
    message_row received(std::move(sizes));
    check_mpi(MPI_Alltoallv(sent.bytes.data(), sent.sizes.data(), sent.starts.data(), MPI_BYTE,
                            received.bytes.data(), received.sizes.data(), received.starts.data(), MPI_BYTE,
                            communicator_),
              "send items to the other ranks");
    return received.split();
  }

 private:
  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace lanefold::detail
