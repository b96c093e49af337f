#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace qaas {

using GraphEdge = std::pair<std::uint32_t, std::uint32_t>;

// The strongly connected components of the nodes 0 to `count` - 1. No edge leads to an earlier one.
std::vector<std::vector<std::uint32_t>> StrongComponents(std::size_t count,
                                                         const std::vector<GraphEdge>& edges);

}  // namespace qaas
