#include "agent/analyze/flow/components.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace qaas {

std::vector<std::vector<std::uint32_t>> StrongComponents(std::size_t count,
                                                         const std::vector<GraphEdge>& edges) {
  if (count == 0) return {};
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_unsorted_multi_pass,
                                                   edges.begin(), edges.end(), count);
  std::vector<std::size_t> numbers(count);
  std::vector<std::vector<std::uint32_t>> components(boost::strong_components(
      graph, boost::make_iterator_property_map(numbers.begin(), get(boost::vertex_index, graph))));
  // Tarjan's algorithm numbers them from the last.
  for (std::uint32_t node = 0; node < count; ++node) {
    components[components.size() - 1 - numbers[node]].push_back(node);
  }
  return components;
}

}  // namespace qaas
