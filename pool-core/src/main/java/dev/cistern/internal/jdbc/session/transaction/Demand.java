package dev.cistern.internal.jdbc.session.transaction;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Whether a connection's next statement is about to come, so that work is better left for it than
 * sent by itself. That is so where borrowers have lately had to wait, and in a loop of quick
 * transactions. It is only a hint.
 */
final class Demand {
  /** With as many callers as connections, nobody waits once the work travels along. */
  private static final int RETURNS_REMEMBERED = 64;

  private static final int COMMITS_OF_A_LOOP = 64;
  private static final long LONGEST_TURN_OF_A_LOOP = MILLISECONDS.toNanos(1);

  /** On a busy machine a loop stalls now and then, so one slow turn only counts against it. */
  private static final int COST_OF_A_SLOW_TURN = 8;

  private static final int COST_OF_A_LONE_COMMIT = 32;

  private int waitsSeen;
  private int returnsLeft;
  private int quickCommits;
  private long committedAt;

  /** Takes a number that changes whenever a borrower has to wait. */
  boolean isHigh(int waits) {
    if (waits != waitsSeen) {
      waitsSeen = waits;
      returnsLeft = RETURNS_REMEMBERED;
    }
    return returnsLeft > 0 || quickCommits >= COMMITS_OF_A_LOOP;
  }

  void countReturn() {
    returnsLeft = Math.max(0, returnsLeft - 1);
  }

  /** Notes a commit that its borrower waits for. */
  void countCommit(long now) {
    adjust(isQuick(now) ? 1 : -COST_OF_A_SLOW_TURN);
    committedAt = now;
  }

  /** Notes an early commit, so that a write between such reads does not seem to follow a pause. */
  void noteEarlyCommit(long now) {
    committedAt = now;
  }

  /**
   * Notes that no statement has carried an early commit. One that came at once and could not, such
   * as a write, has cost no more than the commit would have.
   */
  void forget(long now) {
    returnsLeft = 0;
    if (!isQuick(now)) {
      adjust(-COST_OF_A_LONE_COMMIT);
    }
  }

  private boolean isQuick(long now) {
    return now - committedAt < LONGEST_TURN_OF_A_LOOP;
  }

  private void adjust(int change) {
    quickCommits = Math.max(0, Math.min(2 * COMMITS_OF_A_LOOP, quickCommits + change));
  }
}
