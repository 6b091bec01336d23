// The routes of a described output, by which two of its items could reach one place.
#pragma once

#include <string>

#include <lanefold/iterators/access.hpp>

#include "describe/iterator.hpp"

namespace lanefold::runtime {

// As detail::has_indices.
bool has_permutation(const iterator* node);

// The `count` and `is_whole` of what detail::access::routes gives for the iterator's C++ type.
detail::route_facts routes_of(const iterator& output);

// A statement that has the compiler confirm it, so that the two cannot drift apart unnoticed.
std::string assertion_of(detail::route_facts expected, const std::string& variable);

}  // namespace lanefold::runtime
