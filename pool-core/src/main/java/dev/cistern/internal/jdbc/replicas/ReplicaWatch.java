package dev.cistern.internal.jdbc.replicas;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.cistern.internal.dialects.Replication;
import dev.cistern.internal.dialects.Replication.Replayed;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.replicas.Progress.View;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.monitor.ReplicaStats.Status;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one replica's position: at each heartbeat, and closely while it lacks a fresh mark. */
final class ReplicaWatch implements Probe.Question {
  private static final Logger log = LoggerFactory.getLogger(ReplicaWatch.class);

  private static final long SHORTEST_PAUSE = MICROSECONDS.toNanos(200);

  /** Without positions, a probe only finds out whether the server is there. */
  private static final long PING_INTERVAL = MILLISECONDS.toNanos(1000);

  final Probe probe;

  /** Of the callers that have a connection to the replica. */
  final Set<Lifeline> lifelines = ConcurrentHashMap.newKeySet();

  private final Replicas owner;
  private final @Nullable Replication replication;
  private final Runnable afterChange;

  @GuardedBy("this")
  private final Progress progress = new Progress();

  private volatile View view = View.of(Status.STARTING, "");
  private boolean isNoReplica;

  ReplicaWatch(
      Replicas owner, @Nullable Replication replication, Probe probe, Runnable afterChange) {
    this.owner = owner;
    this.replication = replication;
    this.probe = probe;
    this.afterChange = afterChange;
  }

  View view() {
    return view;
  }

  @Override
  public long ask(ConnectionHandle connection) throws SQLException {
    if (replication == null) {
      return ping(connection);
    }
    String server = probe.beginQuestions(connection);
    Replayed report = replication.replayed(connection);
    if (report == null) {
      isNoReplica = true;
      throw new SQLTransientException("The server is no replica: it may have been promoted");
    }
    View before = view;
    if (!report.doubt().isEmpty()
        && owner.readsOwnWrites()
        && before.doubt().isEmpty()
        && before.server().equals(server)) {
      // It keeps what it is known to have, so that it goes on serving while the primary is down.
      afterChange.run();
      return owner.heartbeat();
    }
    long nextMark = owner.writes.nextMark();
    update(known -> known.replicaAt(server, report, nextMark));
    return nextPause();
  }

  private long ping(ConnectionHandle connection) throws SQLException {
    if (!connection.isValid((int) Probe.TIMEOUT.toSeconds())) {
      throw new SQLTransientException("The server does not answer a ping");
    }
    view = View.of(Status.UP, "");
    announce();
    return PING_INTERVAL;
  }

  /** The longer a replica has lacked a mark, the less a prompt answer is worth. */
  private synchronized long nextPause() {
    if (progress.awaitsCheck()) {
      owner.demand(owner.writes.nextMark());
    } else if (progress.holdsBack() && view.reached() < owner.writes.required()) {
      owner.suggest(owner.writes.nextMark());
    }
    Mark newest = progress.newestUnreached();
    if (newest == null || view.replayed() == null) {
      return owner.heartbeat();
    }
    long now = owner.scheduler.nanoTime();
    Mark unsent = view.oldestUnsent();
    long lag = unsent == null ? 0 : now - unsent.takenAt();
    long age = lag > Replica.PATIENCE ? lag : now - newest.takenAt();
    return Math.min(owner.heartbeat(), Math.max(SHORTEST_PAUSE, age / 2));
  }

  @Override
  public void failed(String cause, boolean reachable) {
    lose(isNoReplica ? Status.FOREIGN : Status.DOWN, cause);
    isNoReplica = false;
  }

  @Override
  public void timedOut() {
    for (Lifeline lifeline : lifelines) {
      Session aborted = lifeline.cutIfExpendable();
      if (aborted != null && replication != null) {
        try {
          replication.hangUp(aborted.link.physical);
        } catch (SQLException | RuntimeException failure) {
          log.debug("Pool {} cannot hang up: {}", owner.name, probe.pool.describe(failure));
        }
      }
    }
  }

  /** Keeps reads away until the probe has had a good answer again. */
  void lose(Status status, String cause) {
    update(known -> known.lost(status, cause));
  }

  void compareWith(Mark mark) {
    update(known -> known.primaryAt(mark));
    if (view.oldestUnreached() != null || view.status() == Status.STARTING) {
      probe.wake();
    }
  }

  private void update(Consumer<Progress> change) {
    synchronized (this) {
      change.accept(progress);
      view = progress.view();
    }
    announce();
  }

  private void announce() {
    probe.waiters.wakeAll();
    afterChange.run();
  }
}
