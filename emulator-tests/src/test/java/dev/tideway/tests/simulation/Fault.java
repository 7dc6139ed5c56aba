package dev.tideway.tests.simulation;

/**
 * What may go wrong. Each seed enables some of them, as a few at a time reach further than all at
 * once.
 */
public enum Fault {
  /** A process dies, before a call or before its reply. */
  CRASH(0.01),
  /** A call fails without effect. */
  OUTAGE(0.03),
  /** A call takes effect, and fails. */
  LOST_REPLY(0.03),
  /** Others run in the middle of some work. */
  DELAY(0.03),
  /** A whole process stands still, mostly for longer than its lease, and then goes on. */
  FREEZE(0.01),
  LOSS(0.1),
  DUPLICATE(0.2),
  /** A message or a task is overtaken by later ones. */
  REORDER(0.2),
  /** A shard goes back to a backup. */
  RESTORE(0.05);

  /** At each occasion. */
  final double chance;

  Fault(double chance) {
    this.chance = chance;
  }
}
