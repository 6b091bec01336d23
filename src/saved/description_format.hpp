// A description as bytes. Later releases must read what this one writes: see docs/cache-and-saved-plans.md.
//
// It is the target, then one named record for each call of the C ABI that would make the description again,
// the algorithm last. A record refers to a type, code, op or iterator by its number among the earlier ones
// of that kind, from 1; 0 is none. Scalars, built-in ops, back ends, load hints and the kinds of code and of
// parameters go by their numbers in the C ABI, which never change.
//
// The record "checked" may come right after the target. The algorithm's holds its name and then each member
// that was given, by name, so one that is absent has its default.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "describe/description.hpp"

namespace lanefold::runtime {

// Leaves out the target's architecture, which is chosen at each load, and the callbacks of linked code.
std::string encode_description(const description& described);

// Makes every check that the C ABI would. Throws `invalid`, or `unsupported` for an unknown algorithm or
// member.
description decode_description(std::string_view bytes, const std::optional<architecture>& arch);

inline constexpr const char* saved_plan_subject = "the saved plan";

template <class Enum>
using stored_name = std::pair<Enum, std::string_view>;

inline constexpr auto stored_debug_levels = std::to_array<stored_name<debug_level>>({
    {debug_level::none, "none"},
    {debug_level::lines, "lines"},
    {debug_level::full, "full"},
});

inline constexpr auto stored_iterator_kinds = std::to_array<stored_name<iterator_kind>>({
    {iterator_kind::buffer, "buffer"},
    {iterator_kind::constant, "constant"},
    {iterator_kind::counting, "counting"},
    {iterator_kind::generate, "generate"},
    {iterator_kind::discard, "discard"},
    {iterator_kind::take, "take"},
    {iterator_kind::reverse, "reverse"},
    {iterator_kind::strided, "strided"},
    {iterator_kind::transform, "transform"},
    {iterator_kind::transform_output, "transform_output"},
    {iterator_kind::permutation, "permutation"},
    {iterator_kind::zip, "zip"},
    {iterator_kind::cache_modified, "cache_modified"},
    {iterator_kind::layout, "layout"},
    {iterator_kind::shifted, "shifted"},
    {iterator_kind::shuffle, "shuffle"},
    {iterator_kind::distinct, "distinct"},
});

}  // namespace lanefold::runtime
