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
    return returnsLeft > 0 || quickCommits == COMMITS_OF_A_LOOP;
  }

  void countReturn() {
    returnsLeft = Math.max(0, returnsLeft - 1);
  }

  /** Notes a commit that its borrower waits for. */
  void countCommit(long now) {
    boolean isQuick = now - committedAt < LONGEST_TURN_OF_A_LOOP;
    quickCommits = isQuick ? Math.min(COMMITS_OF_A_LOOP, quickCommits + 1) : 0;
    committedAt = now;
  }

  /** Notes that no statement came for an early commit. */
  void forget() {
    returnsLeft = 0;
    quickCommits = 0;
  }
}
