package dev.tideway.localstack.workflows;

import com.google.common.collect.Sets;
import dev.tideway.localstack.LocalStackException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * A place in the source while it is being checked, and the names that are visible there.
 *
 * @param variables one set for the subworkflow and one for each enclosing {@code except}
 * @param finalChecks run once all is compiled, since a jump may lead back to an earlier line
 */
record Scope(
    String place,
    Map<String, Routine> routines,
    List<Set<String>> variables,
    Set<String> jumpTargets,
    List<Runnable> finalChecks) {

  Scope at(String name) {
    return new Scope(place + " > " + name, routines, variables, jumpTargets, finalChecks);
  }

  Scope withJumpTargets(Set<String> names) {
    return new Scope(place, routines, variables, Sets.union(jumpTargets, names), finalChecks);
  }

  Scope withOwnVariables() {
    List<Set<String>> nested = new ArrayList<>(variables);
    nested.add(0, new HashSet<>());
    return new Scope(place, routines, nested, jumpTargets, finalChecks);
  }

  String declareVariable(String name) {
    require(
        name.matches(Tokens.NAME), "only a plain variable name is supported, not '" + name + "'");
    variables.getFirst().add(name);
    return name;
  }

  Set<String> visibleVariables() {
    return variables.stream().flatMap(Set::stream).collect(Collectors.toSet());
  }

  void useVariable(String name) {
    finalChecks.add(() -> require(visibleVariables().contains(name), "undefined variable " + name));
  }

  /** Requires a map with all of the required keys and no others but the optional ones. */
  void requireKeys(JsonNode source, Collection<String> required, Collection<String> optional) {
    require(source.isObject(), "expected a map, not " + source);
    source.forEachEntry((key, value) ->
        require(
            required.contains(key) || optional.contains(key), "unknown or unsupported key " + key));
    required.forEach(key -> require(source.has(key), "missing key " + key));
  }

  /** Reads the list of one-key maps in which steps and assignments are written. */
  List<Map.Entry<String, JsonNode>> namedItems(JsonNode source) {
    require(source.isArray() && !source.isEmpty(), "expected a list with at least one item");
    source.forEach(item ->
        require(item.isObject() && item.size() == 1, "expected a map with one key, not " + item));
    return source.valueStream().flatMap(JsonNode::propertyStream).toList();
  }

  void requireAtMost(int count, int limit, String what) {
    require(count <= limit, count + " " + what + ", but the limit is " + limit);
  }

  void require(boolean condition, String complaint) {
    if (!condition) {
      throw refusal(complaint);
    }
  }

  LocalStackException refusal(String complaint) {
    return new LocalStackException("Cannot deploy " + place + ": " + complaint);
  }
}
