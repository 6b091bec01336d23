#include "generate/packets.hpp"

#include <algorithm>

namespace lanefold::runtime {

detail::packet_facts packets_of(const iterator& node) {
  if (node.kind == iterator_kind::buffer) {
    const auto bytes = static_cast<int>(node.item->bytes);
    return {.length = detail::packet_length_of(bytes), .leaf_bytes = bytes};
  }
  detail::packet_facts facts = packets_of(node.parts);
  if (node.kind == iterator_kind::strided) facts.length = 1;
  return facts;
}

detail::packet_facts packets_of(std::span<const iterator* const> parts) {
  detail::packet_facts all{.length = detail::max_packet_length, .leaf_bytes = 0};
  for (const iterator* part : parts) {
    const detail::packet_facts facts = packets_of(*part);
    all.length = std::min(all.length, facts.length);
    all.leaf_bytes += facts.leaf_bytes;
  }
  return all;
}

void assert_packets(entry_body& body, const std::string& variable, detail::packet_facts expected) {
  body.add_statement(concatenate("static_assert(lanefold::detail::has_packets<decltype(", variable, ")>(",
                                 expected.length, ", ", expected.leaf_bytes, "));"));
}

void assert_item_bytes(entry_body& body, const std::string& variable, const type& expected) {
  body.add_statement(concatenate("static_assert(sizeof(lanefold::detail::value_of<decltype(", variable,
                                 ")>) == ", expected.bytes, ");"));
}

}  // namespace lanefold::runtime
