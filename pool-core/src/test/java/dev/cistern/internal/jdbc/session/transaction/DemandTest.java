package dev.cistern.internal.jdbc.session.transaction;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DemandTest {
  private final Demand demand = new Demand();
  private long now;

  /** Returns the early commits in 1,000 transactions, of which every tenth writes. */
  private int earlyCommits(int microsPerTurn) {
    int early = 0;
    for (int i = 0; i < 1000; i++) {
      boolean stalls = i % 250 == 5;
      now += MICROSECONDS.toNanos(stalls ? 3000 : microsPerTurn);
      if (i % 10 != 0 && demand.isHigh(0)) {
        demand.noteEarlyCommit(now);
        early++;
        if (microsPerTurn > 4000 || i % 10 == 9) {
          // A worker sends it after 4 ms, and a write cannot carry it.
          demand.forget(now + MICROSECONDS.toNanos(Math.min(4000, microsPerTurn)));
        }
      } else {
        demand.countCommit(now);
      }
    }
    return early;
  }

  @Test
  void aQuickLoopKeepsItsEarlyCommitsThroughWritesAndStalls() {
    earlyCommits(300);
    assertThat(earlyCommits(300)).isEqualTo(900);
  }

  @Test
  void aLoopThatHasSlowedDownSoonWaitsForItsCommitsAgain() {
    earlyCommits(300);
    assertThat(earlyCommits(10_000)).isLessThanOrEqualTo(2);
  }
}
