#include "generate/routes.hpp"

#include <algorithm>
#include <span>

#include "generate/packets.hpp"

namespace lanefold::runtime {

bool has_permutation(const iterator* node) {
  return node->kind == iterator_kind::permutation || std::ranges::any_of(node->parts, has_permutation);
}

detail::route_facts routes_of(const iterator& output) {
  if (output.parts.empty()) return {};
  detail::route_facts routes = routes_of(output.base());
  if (output.kind == iterator_kind::zip) {
    for (const iterator* part : std::span(output.parts).subspan(1))
      routes = {.count = routes.count + routes_of(*part).count};
  } else if (output.kind == iterator_kind::permutation && routes.count == 0) {
    const bool may_repeat = output.parts.back()->kind != iterator_kind::distinct;
    if (may_repeat && packets_of(output.base()).leaf_bytes > 0) routes = {.count = 1, .is_whole = true};
  }
  return routes;
}

std::string assertion_of(detail::route_facts expected, const std::string& variable) {
  return concatenate("static_assert(lanefold::detail::has_routes<decltype(", variable, ")>(", expected.count,
                     expected.is_whole ? ", true));" : ", false));");
}

}  // namespace lanefold::runtime
