package dev.cistern.internal.jdbc.replicas;

import dev.cistern.internal.dialects.Position;
import dev.cistern.internal.dialects.Replication;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes {@link Mark}s on the primary: at each heartbeat, and whenever a read needs a newer one. */
final class PrimaryWatch implements Probe.Question {
  private static final Logger log = LoggerFactory.getLogger(PrimaryWatch.class);

  final Probe probe;
  final Pace pace = new Pace();

  private final Replicas owner;
  private final Replication replication;
  private final Scheduler scheduler;

  /** The first mark that includes the pool's writes. A later one would ask more of a replica. */
  private volatile @Nullable Mark ofWrites;

  private volatile String problem = "";
  private volatile boolean unreachable;

  /** The mark that the primary should have sent on by the next heartbeat. */
  private @Nullable Mark dueToBeSent;

  PrimaryWatch(Replicas owner, Replication replication, Probe probe) {
    this.owner = owner;
    this.replication = replication;
    this.probe = probe;
    this.scheduler = owner.scheduler;
  }

  @Override
  public long ask(ConnectionHandle connection) throws SQLException {
    String server = probe.beginQuestions(connection);
    pace.markTaken(scheduler.nanoTime(), owner.reads());
    long number = owner.writes.drawMark();
    Mark mark = new Mark(number, scheduler.nanoTime(), replication.head(connection));
    if (!owner.writesOnlyTo(server)) {
      throw new SQLTransientException("The pool's connections lead to more than one server");
    }
    problem = "";
    unreachable = false;
    Mark known = ofWrites;
    if (known == null
        || known.number() < owner.writes.required()
        || !mark.head().committed().includes(known.head().committed())) {
      ofWrites = mark;
    }
    owner.all().forEach(replica -> replica.watch.compareWith(mark));
    probe.waiters.wakeAll();
    flushIfStuck(mark, connection);
    return owner.heartbeat();
  }

  private void flushIfStuck(Mark mark, ConnectionHandle connection) throws SQLException {
    Mark due = dueToBeSent;
    if (due == null || mark.head().sent().includes(due.head().committed())) {
      dueToBeSent = mark;
    } else if (mark.takenAt() - due.takenAt() >= owner.heartbeat()) {
      dueToBeSent = null;
      replication.flush(connection);
    }
  }

  @Override
  public void failed(String cause, boolean reachable) {
    if (reachable && problem.isEmpty()) {
      log.warn("Pool {} cannot read the position of its primary: {}", owner.name, cause);
    }
    problem = cause;
    unreachable = !reachable;
    probe.waiters.wakeAll();
  }

  /** Returns why the last question failed, or an empty text. */
  String problem() {
    return problem;
  }

  boolean isUnreachable() {
    return unreachable;
  }

  /** Sees to it that there will be a mark with this number. */
  void demand(long number) {
    if (number >= owner.writes.nextMark()) {
      probe.wake();
    }
  }

  /** Returns a token for all that the pool has committed, and waits for a mark if need be. */
  String token() {
    long required = Math.max(1, owner.writes.required());
    demand(required);
    probe.waiters.await(
        () -> including(required) != null || !problem.isEmpty(),
        scheduler.nanoTime() + Probe.TIMEOUT.toNanos());
    Mark mark = including(required);
    return mark == null ? Position.UNKNOWN_TOKEN : mark.head().committed().token();
  }

  private @Nullable Mark including(long required) {
    Mark mark = ofWrites;
    return mark != null && mark.number() >= required ? mark : null;
  }
}
