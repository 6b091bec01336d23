// How ranks talk, and how they take steps together so that none waits for one that has failed.
//
// The protocol in this folder knows neither MPI nor any item's type. C++ and Python each give it a link to
// the other ranks, and the steps that one rank takes by itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lanefold/core/error.hpp>

namespace lanefold::detail {

using message = std::string;  // Of any bytes.

// All ranks make the same calls. Each list has a message for, or from, each rank.
class rank_link {
 public:
  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::vector<message> tell_all(const message& own) const = 0;
  [[nodiscard]] virtual std::vector<message> tell_each(const std::vector<message>& own) const = 0;

 protected:
  ~rank_link() = default;
};

inline message message_of(std::int64_t number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

inline std::int64_t number_in(std::string_view bytes) {
  std::int64_t number = 0;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

// Several messages as one, and back.

inline message packed(const std::vector<message>& parts) {
  message whole;
  for (const message& part : parts) whole += message_of(std::ssize(part)) + part;
  return whole;
}

inline std::vector<message> unpacked(std::string_view whole) {
  std::vector<message> parts;
  while (!whole.empty()) {
    parts.emplace_back(whole.substr(sizeof(std::int64_t), static_cast<std::size_t>(number_in(whole))));
    whole.remove_prefix(sizeof(std::int64_t) + parts.back().size());
  }
  return parts;
}

// The error's code, which is never zero, and then its text.
inline message report_of(const std::exception_ptr& failure) {
  const auto report = [](error_code code, const char* text) {
    return static_cast<char>(code) + message(text);
  };
  try {
    std::rethrow_exception(failure);
  } catch (const error& ours) {
    return report(ours.code(), ours.what());
  } catch (const std::bad_alloc& exhausted) {
    return report(error_code::out_of_memory, exhausted.what());
  } catch (const std::exception& other) {
    return report(error_code::invalid, other.what());
  } catch (...) {
    return report(error_code::invalid, "an exception that is no std::exception");
  }
}

// Even a rank that failed throws `error`, so that all ranks reach the same handler. Its own exception is
// nested in it.
[[noreturn]] inline void fail_together(std::size_t failed_rank, const message& report,
                                       const std::exception_ptr& own_failure) {
  const auto code = static_cast<error_code>(report.front());
  const std::string text = "rank " + std::to_string(failed_rank) + ": " + report.substr(1);
  if (!own_failure) throw error(code, text);
  try {
    std::rethrow_exception(own_failure);
  } catch (...) {
    std::throw_with_nested(error(code, text));
  }
}

// Gives each rank's result of a step that does not use the link. If that throws on any rank, this throws on
// all.
template <class Step>
std::vector<message> ask_every_rank(const rank_link& ranks, const Step& step) {
  std::exception_ptr failure;
  message own;
  try {
    own = step();
    if (!own.empty()) own.insert(0, 1, '\0');
  } catch (...) {
    failure = std::current_exception();
    own = report_of(failure);
  }
  std::vector<message> results = ranks.tell_all(own);
  for (std::size_t rank = 0; rank < results.size(); ++rank) {
    if (!results[rank].empty() && results[rank].front() != '\0') fail_together(rank, results[rank], failure);
    results[rank].erase(0, 1);
  }
  return results;
}

// The same for a step without a result.
template <class Step>
void on_every_rank(const rank_link& ranks, const Step& step) {
  ask_every_rank(ranks, [&] {
    step();
    return message();
  });
}

}  // namespace lanefold::detail
