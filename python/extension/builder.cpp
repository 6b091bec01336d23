// lf_builder for Python, which sees types, code, ops and iterators as integers, and NULL as 0.
#include "bindings.hpp"

namespace lanefold::python {
namespace {

using handle = std::uintptr_t;
using handles = std::vector<handle>;
using named_handles = std::vector<std::pair<std::string, handle>>;

handle wrap(const void* piece) { return reinterpret_cast<handle>(piece); }

template <class Piece>
const Piece* as(handle piece) {
  return reinterpret_cast<const Piece*>(piece);
}

template <class Piece>
std::vector<const Piece*> all_as(const handles& pieces) {
  std::vector<const Piece*> pointers;
  pointers.reserve(pieces.size());
  for (const handle piece : pieces) pointers.push_back(as<Piece>(piece));
  return pointers;
}

// The members that an op's description shares with a kernel's.
struct body {
  std::string entry;
  std::string source;
  optional_text name;
  handles code;
  named_handles callees;

  // Passes `use` a copy of `desc` with those members filled in.
  template <class Desc, class Use>
  auto complete(Desc desc, Use use) const {
    const auto linked = all_as<lf_code>(code);
    std::vector<lf_callee> called;
    called.reserve(callees.size());
    for (const auto& [callee, op] : callees) called.push_back({callee.c_str(), as<lf_op>(op)});
    desc.entry = entry.c_str();
    desc.source = source.c_str();
    desc.name = c_string(name);
    desc.code = linked.data();
    desc.code_count = linked.size();
    desc.callees = called.data();
    desc.callee_count = called.size();
    return use(desc);
  }
};

// Its name, iterator, op, type and slot.
using member = std::tuple<std::string, handle, handle, handle, lf_slot>;

std::vector<lf_member> as_members(const std::vector<member>& given) {
  std::vector<lf_member> members;
  members.reserve(given.size());
  for (const auto& [name, iter, op, type, slot] : given) {
    members.push_back({name.c_str(), as<lf_iter>(iter), as<lf_op>(op), as<lf_type>(type), slot, 0});
  }
  return members;
}

class builder {
 public:
  builder(std::uint32_t backend, const optional_text& arch, const std::string& prelude,
          const std::vector<std::string>& options, std::uint32_t flags, std::uint32_t seed) {
    const std::vector<const char*> arguments = c_strings(options);
    auto target = sized<lf_target>();
    target.backend = backend;
    target.arch = c_string(arch);
    target.prelude = prelude.c_str();
    target.options = arguments.data();
    target.option_count = arguments.size();
    target.flags = flags;
    target.seed = seed;
    lf_builder* created = nullptr;
    check_without_gil([&] { return lf_builder_create(&target, &created); });
    handle_.reset(created, lf_builder_destroy);
  }

  [[nodiscard]] lf_builder* get() const { return handle_.get(); }

  handle type_struct(const char* name, std::size_t bytes, std::size_t alignment,
                     const std::vector<std::tuple<std::string, handle, std::size_t>>& members) const {
    std::vector<lf_field> fields;
    fields.reserve(members.size());
    for (const auto& [field, type, offset] : members) {
      fields.push_back({field.c_str(), as<lf_type>(type), offset});
    }
    return wrap(lf_type_struct(get(), name, bytes, alignment, fields.data(), fields.size()));
  }

  handle code_create(const nb::bytes& content, std::uint32_t kind, const optional_text& name,
                     const handles& code, bool cooperative, nb::object set_up, nb::object tear_down) {
    const auto needed = all_as<lf_code>(code);
    auto desc = sized<lf_code_desc>();
    desc.flags = cooperative ? LF_CODE_COOPERATIVE : 0;
    desc.kind = kind;
    desc.data = content.c_str();
    desc.bytes = content.size();
    desc.name = c_string(name);
    desc.code = needed.data();
    desc.code_count = needed.size();
    callbacks_.push_back(
        std::make_shared<code_callbacks>(code_callbacks{std::move(set_up), std::move(tear_down)}));
    attach_callbacks(desc, *callbacks_.back());
    return wrap(lf_code_create(get(), &desc));
  }

  [[nodiscard]] handle op_create(const body& text, handle result, handle state, lf_slot state_slot,
                                 bool commutative) const {
    auto desc = sized<lf_op_desc>();
    if (commutative) desc.flags |= LF_OP_COMMUTATIVE;
    if (result == 0) desc.flags |= LF_OP_NO_RESULT;
    desc.result = as<lf_type>(result);
    desc.state = as<lf_type>(state);
    desc.state_slot = state_slot;
    return text.complete(desc, [&](const lf_op_desc& whole) { return wrap(lf_op_create(get(), &whole)); });
  }

  [[nodiscard]] handle iter_zip(handle record, const handles& parts) const {
    return wrap(lf_iter_zip(get(), as<lf_type>(record), all_as<lf_iter>(parts).data(), parts.size()));
  }

  void check_slot(const plan& checked, lf_slot slot, std::uint32_t kind, handle item) const {
    check(lf_plan_check_slot(checked.handle.get(), slot, kind, get(), as<lf_type>(item)));
  }

  [[nodiscard]] plan build(const char* algorithm, const std::vector<member>& given) const {
    const std::vector<lf_member> members = as_members(given);
    lf_plan* built = nullptr;
    check_without_gil([&] { return lf_build(get(), algorithm, members.data(), members.size(), &built); });
    return adopt(built);
  }

  // Of a fold of numbers.
  [[nodiscard]] std::uint32_t accumulator_scalar(const std::vector<member>& given) const {
    const lf_type* accumulator = lf_type_accumulator(get(), as_members(given).data(), given.size());
    if (accumulator == nullptr) raise_error(LF_INVALID, lf_builder_error(get()));
    auto info = sized<lf_type_info>();
    check(lf_type_query(accumulator, &info));
    return info.scalar;
  }

  // A parameter's kind, whether it may have any length, and its iterator, op, type and slot.
  using parameter = std::tuple<std::uint32_t, bool, handle, handle, handle, lf_slot>;

  [[nodiscard]] plan kernel_build(const body& text, const std::vector<parameter>& given,
                                  bool cooperative) const {
    std::vector<lf_parameter> parameters;
    parameters.reserve(given.size());
    for (const auto& [kind, any_length, iter, op, type, slot] : given) {
      const std::uint32_t flags = any_length ? LF_PARAMETER_ANY_LENGTH : 0;
      parameters.push_back({kind, flags, as<lf_iter>(iter), as<lf_op>(op), as<lf_type>(type), slot, 0});
    }
    auto desc = sized<lf_kernel_desc>();
    desc.flags = cooperative ? LF_KERNEL_COOPERATIVE : 0;
    desc.parameters = parameters.data();
    desc.parameter_count = parameters.size();
    return text.complete(desc, [&](const lf_kernel_desc& whole) {
      lf_plan* built = nullptr;
      check_without_gil([&] { return lf_kernel_build(get(), &whole, &built); });
      return adopt(built);
    });
  }

 private:
  [[nodiscard]] plan adopt(lf_plan* built) const {
    return {.callbacks = callbacks_, .handle = {built, lf_plan_destroy}};
  }

  std::vector<std::shared_ptr<code_callbacks>> callbacks_;
  std::shared_ptr<lf_builder> handle_;
};

// How Python passes a parameter of the C ABI: pieces as handles, and the rest as it is.
template <class Parameter>
constexpr bool is_piece = std::is_pointer_v<Parameter> && !std::is_same_v<Parameter, const char*>;

template <class Parameter>
using passed = std::conditional_t<is_piece<Parameter>, handle, Parameter>;

template <class Parameter>
Parameter receive(passed<Parameter> argument) {
  if constexpr (is_piece<Parameter>) {
    return reinterpret_cast<Parameter>(argument);
  } else {
    return argument;
  }
}

// A constructor of the C ABI as a method of the builder.
template <class Piece, class... Parameters>
auto method(const Piece* (*constructor)(lf_builder*, Parameters...)) {
  return [constructor](const builder& self, passed<Parameters>... arguments) {
    return wrap(constructor(self.get(), receive<Parameters>(arguments)...));
  };
}

}  // namespace

void bind_builder(nb::module_& module) {
  const auto plain = nb::arg();
  const auto or_none = nb::arg().none();
  nb::class_<body>(module, "Body")
      .def(nb::init<std::string, std::string, optional_text, handles, named_handles>(), plain, plain, or_none,
           plain, plain);
  nb::class_<builder>(module, "Builder")
      .def(nb::init<std::uint32_t, const optional_text&, const std::string&, const std::vector<std::string>&,
                    std::uint32_t, std::uint32_t>(),
           plain, or_none, plain, plain, plain, plain)
      .def("type_scalar", method(lf_type_scalar))
      .def("type_pointer", method(lf_type_pointer))
      .def("type_array", method(lf_type_array))
      .def("type_struct", &builder::type_struct)
      .def("code_create", &builder::code_create, plain, plain, or_none, plain, plain, or_none, or_none)
      .def("op_builtin", method(lf_op_builtin))
      .def("op_create", &builder::op_create)
      .def("op_overload", method(lf_op_overload))
      .def("iter_buffer", method(lf_iter_buffer))
      .def("iter_constant", method(lf_iter_constant))
      .def("iter_counting", method(lf_iter_counting))
      .def("iter_generate", method(lf_iter_generate))
      .def("iter_shuffle", method(lf_iter_shuffle))
      .def("iter_discard", method(lf_iter_discard))
      .def("iter_take", method(lf_iter_take))
      .def("iter_reverse", method(lf_iter_reverse))
      .def("iter_strided", method(lf_iter_strided))
      .def("iter_layout", method(lf_iter_layout))
      .def("iter_transform", method(lf_iter_transform))
      .def("iter_transform_output", method(lf_iter_transform_output))
      .def("iter_combine_output", method(lf_iter_combine_output))
      .def("iter_shifted", method(lf_iter_shifted))
      .def("iter_permutation", method(lf_iter_permutation))
      .def("iter_distinct", method(lf_iter_distinct))
      .def("iter_zip", &builder::iter_zip)
      .def("iter_cache_modified", method(lf_iter_cache_modified))
      .def("check_slot", &builder::check_slot)
      .def("build", &builder::build)
      .def("accumulator_scalar", &builder::accumulator_scalar)
      .def("kernel_build", &builder::kernel_build);
}

}  // namespace lanefold::python
