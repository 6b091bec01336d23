// How a described iterator moves memory. A schedule needs to know before any compiler has run.
#pragma once

#include <span>
#include <string>

#include <lanefold/iterators/access.hpp>

#include "describe/iterator.hpp"
#include "generate/entry_body.hpp"

namespace lanefold::runtime {

// What detail::access::packets gives for the iterator's C++ type, or for a zip of several.
detail::packet_facts packets_of(const iterator& node);
detail::packet_facts packets_of(std::span<const iterator* const> parts);

// Has the compiler confirm it, so that the two cannot drift apart unnoticed.
void assert_packets(entry_body& body, const std::string& variable, detail::packet_facts expected);

// The same for the size of an iterator's items, where a tuple stands for the type that was described.
void assert_item_bytes(entry_body& body, const std::string& variable, const type& expected);

}  // namespace lanefold::runtime
