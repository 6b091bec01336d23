// Ranges and returned results as arguments. Each call has a second overload for them, which gives the first
// one pointers. That one takes its arguments by value, and would write to a copy of a vector.
#pragma once

#include <type_traits>

#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/returned.hpp>

namespace lanefold::detail {

// A C array is a pointer, as it is in any other call.
template <class Range>
concept contiguous_range = requires(Range& range) {
  range.size();
  requires is_pointer<output_type<decltype(range.begin())>>;
};

template <class Argument>
inline constexpr bool needs_preparing = contiguous_range<Argument> || is_returned<plain<Argument>>;

// The constraint of a call's first overload, which names its iterators and functions.
template <class Backend, class... Arguments>
concept direct_call = not_a_thrust_policy<Backend> && !(needs_preparing<Arguments> || ...) &&
                      has_code_for<Backend, Arguments...>;

// A range that has the type of a call's items, as a std::array may, is an init or a value.
template <class Argument, class... Arguments>
inline constexpr bool is_operand_to_prepare =
    needs_preparing<Argument> && !is_one_of<plain<Argument>, value_of<std::decay_t<Arguments>>...>;

template <class Backend, class... Arguments>
concept call_with_ranges = backend<Backend> && (is_operand_to_prepare<Arguments, Arguments...> || ...) &&
                           has_code_for<Backend, std::decay_t<Arguments>...>;

template <bool IsOperand, class Backend, class Argument>
auto prepared([[maybe_unused]] const Backend& backend, [[maybe_unused]] Argument& argument) {
  if constexpr (IsOperand && contiguous_range<Argument>) {
    const auto first = native_iterator(argument.begin());
    return with_length<plain<decltype(first)>>{first, static_cast<int64>(argument.size())};
  } else if constexpr (IsOperand && is_returned<plain<Argument>>) {
    return returned_item<Backend, typename Argument::value_type>(backend);
  } else {
    return argument;
  }
}

template <class Argument>
auto as_argument(const Argument& argument) {
  if constexpr (is_returned_item<Argument>) {
    return with_length<decltype(argument.address())>{argument.address(), 1};
  } else {
    return argument;
  }
}

template <class Argument>
range_size size_of_range(const Argument&) {
  return {};
}

template <class T>
range_size size_of_range(const with_length<T*>& range) {
  return {range.length, sizeof(T)};
}

template <class Argument>
const Argument& at_mock_address(const Argument& argument, int /*place*/) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the check
}

template <class T>
with_length<T*> at_mock_address(const with_length<T*>& range, int place) {
  return {reinterpret_cast<T*>(mock_address(place)), range.length};
}

// The lengths are checked in a run of their own, so a call that is refused has written nothing.
template <class Call, class Backend, int... Place, class... Arguments>
void check_lengths_and_call(const Call& call, const Backend& backend, index_list<Place...>,
                            const Arguments&... arguments) {
  if constexpr (!is_scratch_query<Backend>) {
    uint64 no_bytes = 0;
    call(scratch_query<length_check>{{{detail::size_of_range(arguments)...}}, &no_bytes},
         detail::at_mock_address(arguments, Place)...);
  }
  call(backend, arguments...);
}

template <class Call, class Backend, class... Prepared>
auto call_prepared(const Call& call, const Backend& backend, const Prepared&... arguments) {
  detail::check_lengths_and_call(call, backend, make_index_list<sizeof...(Prepared)>{},
                                 detail::as_argument(arguments)...);
  return detail::read_returned_items(tuple<const Prepared&...>(arguments...));
}

template <class Call, class Backend, class... Arguments>
auto prepare_and_call(const Call& call, const Backend& backend, Arguments&... arguments) {
  return detail::call_prepared(
      call, backend, detail::prepared<is_operand_to_prepare<Arguments, Arguments...>>(backend, arguments)...);
}

}  // namespace lanefold::detail

// Defines the second overload of a call, after its first. It is a macro because it must name the call.
#define LANEFOLD_TAKES_RANGES(name)                                           \
  template <class Backend, class... Arguments>                                \
    requires detail::call_with_ranges<Backend, Arguments...>                  \
  auto name(Backend backend, Arguments&&... arguments) {                      \
    const auto call = [](const auto&... given) { lanefold::name(given...); }; \
    return detail::prepare_and_call(call, backend, arguments...);             \
  }
