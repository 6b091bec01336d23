// What the extension's files share. It reaches the compiled library through lanefold.h alone.
#pragma once

#include <cxxabi.h>
#include <lanefold.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lanefold::python {

namespace nb = nanobind;

using optional_text = std::optional<std::string>;

// Raises the exception of lanefold._errors that stands for a failing status.
[[noreturn]] void raise_error(lf_status status, const std::string& message);

inline void check(lf_status status) {
  if (status != LF_OK) raise_error(status, lf_last_error());
}

// For whatever may wait for the GIL. As Python exits it unwinds a daemon thread that does, which would abort
// the process in nanobind's frames. So the thread sleeps instead, as in Python 3.14.
template <class Function>
auto sleeping_at_exit(const Function& function) {
  try {
    return function();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

template <class... Arguments>
nb::object call_python(nb::handle function, const Arguments&... arguments) {
  return sleeping_at_exit([&] { return function(arguments...); });
}

// Calls a function of C while other Python threads run.
template <class Function>
auto without_gil(const Function& function) {
  PyThreadState* const thread = PyEval_SaveThread();
  const auto status = function();
  sleeping_at_exit([&] { PyEval_RestoreThread(thread); });
  return status;
}

template <class Function>
void check_without_gil(const Function& function) {
  check(without_gil(function));
}

// A struct of the C ABI with its defaults.
template <class Struct>
Struct sized() {
  Struct made{};
  made.size = sizeof(Struct);
  return made;
}

inline const char* c_string(const optional_text& text) { return text ? text->c_str() : nullptr; }

inline std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

// The Python functions of one piece of linked code. Either may be None.
struct code_callbacks : std::enable_shared_from_this<code_callbacks> {
  code_callbacks(nb::object on_set_up, nb::object on_tear_down)
      : set_up(std::move(on_set_up)), tear_down(std::move(on_tear_down)) {}

  nb::object set_up;
  nb::object tear_down;
  // One from each set-up to its tear-down, which a graph can put off until after the plan has gone.
  std::vector<std::shared_ptr<code_callbacks>> holds;
};

// Points `desc` to functions that call `callbacks`, which must outlive every plan that links the code.
void attach_callbacks(lf_code_desc& desc, code_callbacks& callbacks);

struct plan {
  std::vector<std::shared_ptr<code_callbacks>> callbacks;  // First, since destroying the plan calls them.
  std::shared_ptr<lf_plan> handle;
  bool waits_for_faults = true;
};

// `args` must outlive the call.
inline lf_call call_for(const plan& compiled, const std::vector<lf_arg>& args, std::int64_t count,
                        std::uintptr_t stream, lf_arg scratch = {}) {
  auto call = sized<lf_call>();
  call.flags = compiled.waits_for_faults ? LF_CALL_WAIT : 0;
  call.count = count;
  call.args = args.data();
  call.arg_count = args.size();
  call.stream = reinterpret_cast<void*>(stream);
  call.scratch = const_cast<void*>(scratch.data);
  call.scratch_bytes = scratch.bytes;
  return call;
}

void bind_builder(nb::module_& module);
void bind_callbacks(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_driver(nb::module_& module);
void bind_plan(nb::module_& module);
void bind_ranks(nb::module_& module);
void bind_replay(nb::module_& module);

}  // namespace lanefold::python
