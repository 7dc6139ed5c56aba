package dev.tideway.cli;

/**
 * What a command gives back.
 *
 * @param summary what {@code --json} prints
 */
public record Outcome(ExitStatus status, Object summary) {}
