// nvcc turns a `__device__` function that host code calls into one that ends the process without a word. It
// makes that an error only where it instantiates the caller at once, so each public call has a constraint
// that names its functions. What that cannot see is at least explained as the process ends.
#pragma once

#include <lanefold/backends/host.hpp>
#include <lanefold/core/call.hpp>

#if defined(__NVCC__)
#include <cstdio>
#endif

namespace lanefold::detail {

#if defined(__NVCC__)

// These are never run. Their results are deduced, which has them instantiated at once.

template <class Function, class... Parameters>
auto name_host_call(Function& function, Parameters&&... arguments) {
  static_cast<void>(function(static_cast<Parameters&&>(arguments)...));
}

template <class Function, class Result, class Class, class... Parameters>
auto name_method(Result (Class::*)(Parameters...) const)
    -> decltype(name_host_call(declval<Function&>(), declval<Parameters>()...));

template <class Function, class Result, class Class, class... Parameters>
auto name_method(Result (Class::*)(Parameters...))
    -> decltype(name_host_call(declval<Function&>(), declval<Parameters>()...));

// A function with one call operator is named with that one's parameters.
template <class T>
inline constexpr bool is_named_on_host = true;
template <class Function>
  requires is_device_lambda<Function> || requires { name_method<Function>(&Function::operator()); }
inline constexpr bool is_named_on_host<Function> = !is_device_lambda<Function>;

// Iterators, options and marks hold functions among their parts.
template <class T>
struct host_code_of {
  static_assert(is_named_on_host<T>, "lanefold: the host back end cannot call a __device__ lambda");
};
template <template <class...> class Wrapper, class... Parts>
  requires(!requires { &Wrapper<Parts...>::operator(); })
struct host_code_of<Wrapper<Parts...>> {
  static_assert(((sizeof(host_code_of<Parts>) > 0) && ...));
};

template <class Backend, class... Arguments>
concept has_code_for = !is_same<Backend, host_backend> || ((sizeof(host_code_of<Arguments>) > 0) && ...);

// A thread that calls `exit` destroys its thread-local objects, but none on its stack.
class exit_watch {
 public:
  exit_watch() { ++calls().under_way; }
  exit_watch(const exit_watch&) = delete;
  exit_watch& operator=(const exit_watch&) = delete;
  ~exit_watch() { --calls().under_way; }

 private:
  struct thread_calls {
    int under_way = 0;

    ~thread_calls() {
      if (under_way == 0) return;
      std::fputs(
          "lanefold: a function ended the process, as a __device__ function does on the host back end\n",
          stderr);
    }
  };

  static thread_calls& calls() {
    thread_local thread_calls of_thread;
    return of_thread;
  }
};

inline void watched_team(int64 block_count, block_task task) {
  const auto run = [](const void* context, int64 block, turnstile& turns) {
    const exit_watch watch;
    const auto& watched = *static_cast<const block_task*>(context);
    watched.run(watched.context, block, turns);
  };
  openmp_team(block_count, {task.order, &task, run, task.may_stop});
}

template <class Job>
void run_host_job(const Job& job, int64 count) {
  const exit_watch watch;
  run_on_host(job, host_call{count, watched_team});
}

#else

template <class Backend, class... Arguments>
concept has_code_for = true;

template <class Job>
void run_host_job(const Job& job, int64 count) {
  run_on_host(job, host_call{count, openmp_team});
}

#endif

}  // namespace lanefold::detail
