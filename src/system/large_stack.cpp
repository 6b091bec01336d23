#include "system/large_stack.hpp"

#include <pthread.h>

#include <exception>
#include <system_error>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::size_t stack_bytes = std::size_t{64} << 20;

struct task {
  std::function<void()> work;
  std::exception_ptr failure;
};

void* run_task(void* argument) {
  auto& current = *static_cast<task*>(argument);
  try {
    current.work();
  } catch (...) {
    current.failure = std::current_exception();
  }
  return nullptr;
}

}  // namespace

void run_on_large_stack(std::function<void()> work) {
  task current{.work = std::move(work), .failure = nullptr};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int problem = pthread_create(&thread, &attributes, run_task, &current);
  pthread_attr_destroy(&attributes);
  if (problem != 0) {
    fail(error_code::out_of_memory,
         "cannot start the compiler's thread: ", std::generic_category().message(problem));
  }
  pthread_join(thread, nullptr);
  if (current.failure) std::rethrow_exception(current.failure);
}

}  // namespace lanefold::runtime
