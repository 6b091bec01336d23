// Splits a call's arguments into their structure, which decides all that Python would, and their state.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "array_reader.hpp"

namespace lanefold::python {

// What the objects of a type add to a call's structure.
enum class argument_kind : std::uint8_t {
  opaque,    // It rules out a replay.
  constant,  // Its identity.
  scalar,    // NumPy's: its bytes.
  record,    // Its attributes.
  function,  // Its code. What it captures is left to the replay's checks.
  array,     // Its layout, its alignment, and where it lies in any other array that it meets.
  stand_in,  // What `convert` makes of it.
};

struct argument_type {
  argument_kind kind = argument_kind::opaque;
  std::shared_ptr<const array_reader> reader;
  nb::object convert;
};

// Asks Python once about each type.
class argument_types {
 public:
  explicit argument_types(nb::object classify) : classify_(std::move(classify)) {}

  argument_type of(nb::handle object);

 private:
  nb::object classify_;
  std::unordered_map<PyTypeObject*, std::pair<nb::object, argument_type>> known_;
};

class call_structure {
 public:
  explicit call_structure(argument_types& types);

  // False if some argument rules out a replay.
  [[nodiscard]] bool read(nb::handle algorithm, const nb::tuple& arguments, const nb::dict& options);

  // Adds a result that a replay has allocated.
  std::uintptr_t add_new_array(const nb::object& array);

  // Reads an array that an op reaches through its state, into `captured`. Gives its address.
  std::uintptr_t add_captured_array(nb::handle array);

  // An array, a function, a record, or a Python number as the init. One that is given twice is here once.
  struct state_object {
    nb::object object;
    array_place place;  // Of an array.
  };

  call_key key;
  call_key captured;
  std::vector<state_object> objects;
  std::vector<state_object> captured_arrays;

 private:
  bool add(nb::handle value);
  bool add_items(nb::handle container);
  bool add_object(nb::handle object, const argument_type& type);
  bool add_array(nb::handle array, const array_reader& reader);
  bool add_scalar(nb::handle scalar);

  argument_types& types_;
  const array_reader* latest_reader_ = nullptr;
  int steps_left_ = 256;  // It bounds the time and the depth.
  bool is_in_init_ = false;
};

}  // namespace lanefold::python
