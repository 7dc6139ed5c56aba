package dev.tideway.core.schema;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jgrapht.Graph;
import org.jgrapht.alg.connectivity.KosarajuStrongConnectivityInspector;
import org.jgrapht.graph.DefaultDirectedGraph;
import org.jgrapht.graph.DefaultEdge;
import org.jgrapht.traverse.TopologicalOrderIterator;

/** Orders tables by their foreign keys. */
public final class TableOrder {
  private TableOrder() {}

  /**
   * The tables in groups, parents first. Tables that refer to each other share a group. Keys that
   * lead outside {@code tables} are ignored.
   */
  public static List<List<String>> parentsFirst(
      Collection<String> tables, Collection<ForeignKey> keys) {
    Graph<String, DefaultEdge> graph = new DefaultDirectedGraph<>(DefaultEdge.class);
    tables.forEach(graph::addVertex);
    for (ForeignKey key : keys) {
      if (graph.containsVertex(key.parent()) && graph.containsVertex(key.table())) {
        graph.addEdge(key.parent(), key.table());
      }
    }
    var groups = new KosarajuStrongConnectivityInspector<>(graph).getCondensation();
    List<List<String>> ordered = new ArrayList<>();
    new TopologicalOrderIterator<>(groups)
        .forEachRemaining(group -> ordered.add(group.vertexSet().stream().sorted().toList()));
    return ordered;
  }
}
