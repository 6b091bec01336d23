// Python functions as the callbacks of linked code.
#include "bindings.hpp"

namespace lanefold::python {
namespace {

// Python can keep this for longer than the callback, after which it refuses to be used.
struct lent_module {
  lf_module* handle;

  [[nodiscard]] lf_module* get() const {
    if (handle == nullptr) throw nb::value_error("a Module is valid only during the callback that got it");
    return handle;
  }
};

lf_status call_with_module(const nb::object& function, lf_module* handle) {
  if (function.is_none()) return LF_OK;
  const nb::object lent = nb::cast(lent_module{handle});
  lf_status status = LF_OK;
  try {
    function(lent);
  } catch (nb::python_error& error) {
    // An exception cannot cross the C ABI, so Python reports it as it does one from a destructor.
    error.discard_as_unraisable(function);
    status = LF_INVALID;
  }
  nb::cast<lent_module&>(lent).handle = nullptr;
  return status;
}

lf_status run_set_up(lf_module* module, void* user_data) {
  const nb::gil_scoped_acquire acquired;
  auto& callbacks = *static_cast<code_callbacks*>(user_data);
  const lf_status status = call_with_module(callbacks.set_up, module);
  if (status == LF_OK) callbacks.holds.push_back(callbacks.shared_from_this());
  return status;
}

void run_tear_down(lf_module* module, void* user_data) {
  const nb::gil_scoped_acquire acquired;
  auto& callbacks = *static_cast<code_callbacks*>(user_data);
  const std::shared_ptr<code_callbacks> hold = std::move(callbacks.holds.back());
  callbacks.holds.pop_back();
  call_with_module(callbacks.tear_down, module);
}

void write_variable(const lent_module& module, const char* name, const nb::bytes& data) {
  check(lf_module_write(module.get(), name, data.c_str(), data.size()));
}

std::pair<std::uintptr_t, std::size_t> find_variable(const lent_module& module, const char* name) {
  void* address = nullptr;
  std::size_t bytes = 0;
  check(lf_module_variable(module.get(), name, &address, &bytes));
  return {reinterpret_cast<std::uintptr_t>(address), bytes};
}

nb::bytes read_variable(const lent_module& module, const char* name) {
  std::vector<char> data(find_variable(module, name).second);
  check(lf_module_read(module.get(), name, data.data(), data.size()));
  return nb::bytes(data.data(), data.size());
}

std::uintptr_t driver_handle(const lent_module& module) {
  return reinterpret_cast<std::uintptr_t>(lf_module_handle(module.get()));
}

}  // namespace

void attach_callbacks(lf_code_desc& desc, code_callbacks& callbacks) {
  if (callbacks.set_up.is_none() && callbacks.tear_down.is_none()) return;
  desc.user_data = &callbacks;
  desc.set_up = run_set_up;
  desc.tear_down = run_tear_down;
}

void bind_callbacks(nb::module_& module) {
  nb::class_<lent_module>(module, "Module", "A plan's loaded code, as the callbacks of LinkedCode get it.")
      .def("write", write_variable, "Copies bytes to the start of a variable.")
      .def("read", read_variable, "The bytes of a variable.")
      .def("variable", find_variable, "The address and size of a variable.")
      .def_prop_ro("handle", driver_handle, "The CUmodule, or 0 on the other back ends.");
}

}  // namespace lanefold::python
