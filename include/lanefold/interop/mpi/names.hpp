// The names by which ranks compare their calls.
#pragma once

#include <string>
#include <typeinfo>

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/items/numbers.hpp>
#include <lanefold/operators/associativity.hpp>

namespace lanefold::detail {

template <class T>
std::string name_of_type() {
  constexpr const char* kinds[] = {"", "bool", "int", "uint", "float", "bfloat", "float", "complex"};
  static_assert(std::size(kinds) == static_cast<int>(number_kind::complex) + 1);
  if constexpr (is_number<T>) {
    return kinds[static_cast<int>(number_of<T>().kind)] + std::to_string(8 * sizeof(T));
  } else {
    std::string name = "a type of " + std::to_string(sizeof(T)) + " bytes";
#if defined(__cpp_rtti)
    name = name + " (" + typeid(T).name() + ")";
#endif
    return name;
  }
}

// Empty for a function of the user's.
template <class Given>
const char* name_of_built_in() {
  using Op = built_in_type<unmarked_type<Given>>;
  constexpr struct {
    bool is_it;
    const char* name;
  } built_ins[] = {{is_same<Op, plus>, "plus"},
                   {is_same<Op, multiplies>, "multiplies"},
                   {is_same<Op, minimum>, "minimum"},
                   {is_same<Op, maximum>, "maximum"},
                   {is_same<Op, bit_and>, "bit_and"},
                   {is_same<Op, bit_or>, "bit_or"},
                   {is_same<Op, bit_xor>, "bit_xor"},
                   {is_same<Op, logical_and>, "logical_and"},
                   {is_same<Op, logical_or>, "logical_or"},
                   {is_same<Op, equal_to>, "equal_to"},
                   {is_same<Op, not_equal_to>, "not_equal_to"},
                   {is_same<Op, less>, "less"},
                   {is_same<Op, greater>, "greater"},
                   {is_same<Op, log_add_exp>, "log_add_exp"},
                   {is_same<Op, compose_affine>, "compose_affine"},
                   {is_same<Op, merge_moments>, "merge_moments"}};
  for (const auto& each : built_ins) {
    if (each.is_it) return each.name;
  }
  return "";
}

inline const char* name_of(fold_kind kind) {
  if (kind == fold_kind::reduce) return "reduce";
  return kind == fold_kind::inclusive_scan ? "inclusive_scan" : "exclusive_scan";
}

}  // namespace lanefold::detail
