// Turns one rank's exception into the same error on all ranks, so that none waits for one that has left.
#pragma once

#include <cstring>
#include <exception>
#include <new>
#include <string>

#include <lanefold/interop/mpi/rank_group.hpp>

namespace lanefold::detail {

// Its size is fixed, so that one broadcast carries it.
struct failure_report {
  error_code code = error_code::invalid;
  char message[1024] = {};

  failure_report() = default;
  failure_report(error_code cause, const char* text) : code(cause) {
    std::strncpy(message, text, sizeof message - 1);
  }
};

inline failure_report report_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const error& ours) {
    return {ours.code(), ours.what()};
  } catch (const std::bad_alloc& exhausted) {
    return {error_code::out_of_memory, exhausted.what()};
  } catch (const std::exception& other) {
    return {error_code::invalid, other.what()};
  } catch (...) {
    return {error_code::invalid, "an exception that is no std::exception"};
  }
}

// Even a rank that failed throws `error`, so that all ranks reach the same handler. Its own exception is
// nested in it.
[[noreturn]] inline void fail_together(const rank_group& ranks, int failed_rank,
                                       const std::exception_ptr& own_failure) {
  failure_report report = ranks.rank() == failed_rank ? report_of(own_failure) : failure_report{};
  ranks.broadcast(report, failed_rank);
  const std::string message = "rank " + std::to_string(failed_rank) + ": " + report.message;
  if (!own_failure) throw error(report.code, message);
  try {
    std::rethrow_exception(own_failure);
  } catch (...) {
    std::throw_with_nested(error(report.code, message));
  }
}

// Runs a step that uses no MPI. If it throws on any rank, this throws on all.
template <class Step>
void on_every_rank(const rank_group& ranks, const Step& step) {
  std::exception_ptr failure;
  try {
    step();
  } catch (...) {
    failure = std::current_exception();
  }
  const int failed_rank = ranks.first_rank_where(failure != nullptr);
  if (failed_rank < ranks.size()) fail_together(ranks, failed_rank, failure);
}

}  // namespace lanefold::detail
