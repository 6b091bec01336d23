// Runs a call whose structure has been seen, as Python ran the earlier one.
#include <nanobind/stl/variant.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>

#include "call_structure.hpp"
#include "driver.hpp"
#include "signal_watch.hpp"

namespace lanefold::python {
namespace {

// Objects go by their places among the call's state, which the new arrays follow.
using object_index = std::size_t;

// An array, an offset from its first item, and a number of bytes.
using array_part = std::tuple<object_index, std::intptr_t, std::size_t>;

// A Python function to call with one of the objects. The arrays that ops capture count down from -1.
using hook = std::pair<nb::object, std::ptrdiff_t>;

// lanefold/_runtime/replay.py fills it in, and lanefold/_native.pyi says what the members mean.
struct replay {
  plan compiled;
  std::int64_t count = 0;
  std::vector<std::variant<nb::bytes, array_part>> slots;
  std::optional<array_part> scratch;
  std::vector<hook> guards;
  std::vector<std::pair<hook, std::size_t>> packers;
  bool captures_arrays = false;
  std::optional<int> device;
  std::optional<hook> stream_of;
  std::optional<std::uintptr_t> named_stream;
  bool refuses_capture = false;
  std::vector<std::pair<nb::object, std::size_t>> allocators;
  std::vector<hook> write_notes;
  std::optional<array_part> counts;
  std::vector<object_index> results;
  std::optional<nb::object> finish;
  std::optional<nb::object> stage;
};

// What a packer calls for the address of an array.
struct address_reader {
  call_structure* call;
};

// One call of a replay.
class replay_run {
 public:
  replay_run(const replay& recorded, call_structure& call) : recorded_(recorded), call_(call) {}

  // Whether what the structure leaves out is as it was. It changes nothing, so Python can take over.
  bool applies() {
    std::uint32_t is_stale = 0;
    check(lf_plan_is_stale(recorded_.compiled.handle.get(), &is_stale));
    if (is_stale != 0) return false;
    for (const hook& guard : recorded_.guards) {
      if (!nb::bool_(apply(guard))) return false;
    }
    const nb::object address_of = recorded_.captures_arrays ? nb::cast(address_reader{&call_}) : nb::none();
    for (const auto& [packer, slot] : recorded_.packers) {
      states_.push_back(call_python(packer.first, object_of(packer), address_of));
      if (states_.back().is_none()) return false;
    }
    if (!recorded_.stream_of) return true;
    const auto stream = nb::cast<std::uintptr_t>(apply(*recorded_.stream_of));
    stream_ = stream;
    return driver::current_device() == recorded_.device &&
           recorded_.named_stream.value_or(stream) == stream &&
           !(recorded_.refuses_capture && driver::capture_of(stream));
  }

  bool allocate() {
    std::optional<driver::beside_captures> relaxed;
    if (stream_ && !recorded_.allocators.empty()) relaxed.emplace();
    for (const auto& [allocator, cleared_bytes] : recorded_.allocators) {
      const std::uintptr_t address = call_.add_new_array(call_python(allocator));
      if (cleared_bytes > 0) driver::clear(address, cleared_bytes, stream_);
    }
    return true;
  }

  nb::object run() {
    for (const hook& note : recorded_.write_notes) apply(note);
    compute();
    if (!recorded_.finish) return call_.objects.at(recorded_.results.at(0)).object;

    nb::list arrays;
    for (const object_index index : recorded_.results) arrays.append(call_.objects.at(index).object);
    if (!recorded_.counts) return call_python(*recorded_.finish, arrays, nb::none());
    const lf_arg counts = memory_of(*recorded_.counts);
    return call_python(*recorded_.finish, arrays,
                       driver::read(reinterpret_cast<std::uintptr_t>(counts.data), counts.bytes, stream_));
  }

 private:
  [[nodiscard]] const nb::object& object_of(const hook& asked) const {
    const bool is_captured = asked.second < 0;
    const auto index = static_cast<object_index>(is_captured ? ~asked.second : asked.second);
    return (is_captured ? call_.captured_arrays : call_.objects).at(index).object;
  }

  nb::object apply(const hook& asked) const { return call_python(asked.first, object_of(asked)); }

  [[nodiscard]] lf_arg memory_of(const array_part& part) const {
    const auto [index, offset, bytes] = part;
    const std::uintptr_t address =
        call_.objects.at(index).place.address + static_cast<std::uintptr_t>(offset);
    return {reinterpret_cast<const void*>(address), bytes};
  }

  static lf_arg content_of(nb::handle value) {
    const auto bytes = nb::borrow<nb::bytes>(value);
    return {bytes.c_str(), bytes.size()};
  }

  void compute() const {
    std::vector<lf_arg> args;
    args.reserve(recorded_.slots.size());
    for (const auto& slot : recorded_.slots) {
      const auto* part = std::get_if<array_part>(&slot);
      args.push_back(part != nullptr ? memory_of(*part) : content_of(std::get<nb::bytes>(slot)));
    }
    for (std::size_t index = 0; index < states_.size(); ++index) {
      args.at(recorded_.packers[index].second) = content_of(states_[index]);
    }
    const lf_arg scratch = recorded_.scratch ? memory_of(*recorded_.scratch) : lf_arg{};
    lf_call call = call_for(recorded_.compiled, args, recorded_.count, stream_.value_or(0), scratch);
    call.flags |= LF_CALL_LAYOUTS_CHECKED;  // Python checked them for the call that it recorded.
    signal_watch().compute(recorded_.compiled.handle.get(), call);
  }

  const replay& recorded_;
  call_structure& call_;
  std::vector<nb::object> states_;
  driver::stream_or_host stream_;
};

// Whatever `attempt` raises, Python's own way through the call raises too, with a better message.
template <class Attempt>
bool succeeds(const Attempt& attempt) {
  try {
    return attempt();
  } catch (nb::python_error& failure) {
    if (!failure.matches(PyExc_Exception)) throw;
    return false;
  }
}

nb::list objects_of(const call_structure& structure) {
  nb::list objects;
  for (const auto& each : structure.objects) objects.append(each.object);
  return objects;
}

// The GIL guards it.
class replay_table {
 public:
  // `run(algorithm, arguments, options, objects)` gives the result, and a replay or None.
  replay_table(nb::object classify, nb::object run) : types_(std::move(classify)), run_(std::move(run)) {}

  nb::object call(nb::handle algorithm, const nb::tuple& arguments, const nb::dict& options) {
    call_structure structure(types_);
    const auto run_unrecorded = [&] {
      return nb::object(call_python(run_, algorithm, arguments, options, nb::none())[0]);
    };
    if (!succeeds([&] { return structure.read(algorithm, arguments, options); })) return run_unrecorded();
    if (const auto found = entries_.find(structure.key.bytes); found != entries_.end()) {
      // It is a copy, since another thread may clear the table.
      const std::shared_ptr<const entry> known = found->second;
      if (known->recorded.stage) return call_python(*known->recorded.stage, objects_of(structure));
      replay_run attempt(known->recorded, structure);
      const bool applies = succeeds([&] { return attempt.applies(); });
      if (applies && structure.captured.bytes == known->captured.bytes) {
        // Python knows where else to find scratch.
        return succeeds([&] { return attempt.allocate(); }) ? attempt.run() : run_unrecorded();
      }
    }

    if (is_first_sight(structure.key)) return run_unrecorded();

    const nb::object outcome = call_python(run_, algorithm, arguments, options, objects_of(structure));
    if (!outcome[1].is_none()) keep(structure, nb::cast<const replay&>(outcome[1]));
    return outcome[0];
  }

  // Destroying a plan can run Python code, which must find the table whole.
  void clear() { std::exchange(entries_, {}); }

 private:
  struct entry {
    replay recorded;
    std::vector<nb::object> named;
    call_key captured;
  };

  static constexpr std::size_t most_entries = 4096;

  // Recording costs as much as a call, and calls that never come again must not crowd out those that do.
  bool is_first_sight(const call_key& key) {
    if (seen_.size() >= 4 * most_entries) seen_.clear();
    return seen_.insert(std::hash<std::string>{}(key.bytes)).second;
  }

  void keep(call_structure& structure, const replay& recorded) {
    structure.captured = {};
    structure.captured_arrays.clear();
    if (recorded.captures_arrays && !succeeds([&] { return replay_run(recorded, structure).applies(); }))
      return;
    if (entries_.size() >= most_entries) clear();
    auto kept = std::make_shared<const entry>(
        entry{recorded, std::move(structure.key.named), std::move(structure.captured)});
    std::swap(entries_[structure.key.bytes], kept);
  }

  argument_types types_;
  nb::object run_;
  std::unordered_map<std::string, std::shared_ptr<const entry>> entries_;
  std::unordered_set<std::size_t> seen_;
};

void create_argument_type(argument_type* self, argument_kind kind, const std::optional<array_reader>& reader,
                          const std::optional<nb::object>& convert) {
  new (self) argument_type{.kind = kind,
                           .reader = reader ? std::make_shared<const array_reader>(*reader) : nullptr,
                           .convert = convert.value_or(nb::object())};
}

}  // namespace

void bind_replay(nb::module_& module) {
  const auto plain = nb::arg();
  const auto or_none = nb::arg().none();
  nb::enum_<argument_kind>(module, "ArgumentKind")
      .value("OPAQUE", argument_kind::opaque)
      .value("CONSTANT", argument_kind::constant)
      .value("SCALAR", argument_kind::scalar)
      .value("RECORD", argument_kind::record)
      .value("FUNCTION", argument_kind::function)
      .value("ARRAY", argument_kind::array)
      .value("STAND_IN", argument_kind::stand_in);
  nb::class_<array_reader>(module, "ArrayReader")
      .def(nb::init<nb::handle, nb::object, std::vector<nb::object>, nb::object>(), plain, or_none, plain,
           or_none);
  nb::class_<argument_type>(module, "ArgumentType")
      .def("__init__", create_argument_type, plain, nb::arg("reader") = nb::none(),
           nb::arg("convert") = nb::none());
  nb::class_<address_reader>(module, "AddressReader")
      .def("__call__",
           [](const address_reader& self, nb::handle array) { return self.call->add_captured_array(array); });
  nb::class_<replay>(module, "Replay")
      .def(nb::init<>())
      .def_rw("plan", &replay::compiled)
      .def_rw("count", &replay::count)
      .def_rw("slots", &replay::slots)
      .def_rw("scratch", &replay::scratch)
      .def_rw("guards", &replay::guards)
      .def_rw("packers", &replay::packers)
      .def_rw("captures_arrays", &replay::captures_arrays)
      .def_rw("device", &replay::device)
      .def_rw("stream_of", &replay::stream_of)
      .def_rw("named_stream", &replay::named_stream)
      .def_rw("refuses_capture", &replay::refuses_capture)
      .def_rw("allocators", &replay::allocators)
      .def_rw("write_notes", &replay::write_notes)
      .def_rw("counts", &replay::counts)
      .def_rw("results", &replay::results)
      .def_rw("finish", &replay::finish)
      .def_rw("stage", &replay::stage);
  nb::class_<replay_table>(module, "ReplayTable")
      .def(nb::init<nb::object, nb::object>())
      .def("call", &replay_table::call)
      .def("clear", &replay_table::clear);
}

}  // namespace lanefold::python
