package dev.cistern.internal.keyed.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.cistern.config.PoolSettings;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.support.Formats;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Slows down wrong passwords for one account, each of which would otherwise get a pool, and so a
 * login, of its own.
 *
 * <p>An account has three tries, and earns one back every ten seconds. A password that has worked
 * needs none, until it has been rejected three times. Any other takes one before its pool is made,
 * and gives it back unless the server rejects it. Passwords are remembered only as salted digests.
 */
public final class PasswordThrottle {
  private static final int TRIES = 3;
  private static final long NANOS_PER_TRY = SECONDS.toNanos(10);
  private static final long BETWEEN_LOOKS = MILLISECONDS.toNanos(20);
  private static final int LEAST_REMEMBERED = 10_000;

  private static final String SALT = UUID.randomUUID().toString();

  /** One password, with the callers who are trying it or waiting to. */
  public static final class Attempt {
    private final Account account;
    private final long digest;
    private int callers;
    private boolean hasTry;
    private boolean rejected;
    private volatile boolean waited;

    private Attempt(Account account, long digest) {
      this.account = account;
      this.digest = digest;
    }

    public boolean hasWaited() {
      return waited;
    }
  }

  private static final class Account {
    /** In the order of their arrival. */
    final Map<Long, Attempt> attempts = new LinkedHashMap<>(2);

    /** When it will have earned back the tries that were rejected. */
    long debtUntil;

    /** How often passwords that have worked were rejected since it was last settled. */
    int rejectionsOfProven;

    Account(long now) {
      debtUntil = now;
    }

    long debt(long now) {
      return Math.max(0, debtUntil - now);
    }

    boolean isSettled(long now) {
      return attempts.isEmpty() && debt(now) == 0;
    }

    /** Counts the attempts that have a try, or will have one before this one. */
    long ahead(Attempt attempt) {
      return attempts.values().stream().takeWhile(other -> !other.equals(attempt)).count();
    }
  }

  private final Scheduler scheduler;

  /** The digests of the passwords that have worked, the latest last. */
  @GuardedBy("this")
  private final Set<Long> proven = new LinkedHashSet<>();

  /** Those with attempts or debt, the least recently used first. */
  @GuardedBy("this")
  private final Map<String, Account> accounts = new LinkedHashMap<>(2, 0.75f, true);

  @GuardedBy("this")
  private int remembered = LEAST_REMEMBERED;

  public PasswordThrottle(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Remembers at least this many passwords that have worked. */
  public synchronized void setCapacity(int passwords) {
    remembered = Math.max(LEAST_REMEMBERED, passwords);
  }

  /**
   * Waits until a pool with these settings may log in.
   *
   * @return what to {@link #end}, or null if the settings name no account
   */
  public @Nullable Attempt begin(LoginReader reader, Duration timeout) throws SQLException {
    String account = reader.account();
    if (account == null) {
      return null;
    }
    Attempt attempt = join(account, digest(account + "\0" + reader.secrets()));
    try {
      awaitTry(attempt, account, timeout);
      return attempt;
    } catch (SQLException | RuntimeException | Error e) {
      end(attempt, false);
      throw e;
    }
  }

  private synchronized Attempt join(String name, long digest) {
    long now = scheduler.nanoTime();
    Iterator<Account> oldest = accounts.values().iterator();
    while (oldest.hasNext() && oldest.next().isSettled(now)) {
      oldest.remove();
    }
    Account account = accounts.computeIfAbsent(name, unused -> new Account(now));
    Attempt attempt =
        proven.contains(digest)
            ? new Attempt(account, digest)
            : account.attempts.computeIfAbsent(digest, unused -> new Attempt(account, digest));
    attempt.callers++;
    return attempt;
  }

  private void awaitTry(Attempt attempt, String account, Duration timeout) throws SQLException {
    long start = scheduler.nanoTime();
    long limit = timeout.compareTo(PoolSettings.UNLIMITED) < 0 ? timeout.toNanos() : Long.MAX_VALUE;
    for (long wait = takeTry(attempt); wait > 0; wait = takeTry(attempt)) {
      if (Thread.currentThread().isInterrupted()) {
        throw new SQLException(
            "Interrupted while waiting to log in", "HY008", new InterruptedException());
      }
      if (wait > limit - (scheduler.nanoTime() - start)) {
        throw new SQLTransientConnectionException(
            "Too many passwords that have not worked are being tried for %s. Try again in %s"
                .formatted(Formats.oneLine(account), Formats.duration(wait)),
            "08004");
      }
      attempt.waited = true;
      scheduler.park(Math.min(wait, BETWEEN_LOOKS));
    }
  }

  /** Returns 0 if the attempt may go on, and else how long it is likely to wait. */
  private synchronized long takeTry(Attempt attempt) {
    if (attempt.hasTry || proven.contains(attempt.digest)) {
      return 0;
    }
    long debt = attempt.account.debt(scheduler.nanoTime());
    long wait = debt + (attempt.account.ahead(attempt) + 1 - TRIES) * NANOS_PER_TRY;
    attempt.hasTry = wait <= 0;
    // Until one has been rejected, those ahead are likely to give their tries back at once.
    return wait <= 0 ? 0 : debt == 0 ? BETWEEN_LOOKS : wait;
  }

  /** Notes that a login has worked with an attempt's password, then or later. */
  public synchronized void accept(Attempt attempt) {
    proven.remove(attempt.digest);
    proven.add(attempt.digest);
    if (proven.size() > remembered) {
      proven.remove(proven.iterator().next());
    }
  }

  /** Ends one caller's part in an attempt. */
  public synchronized void end(Attempt attempt, boolean rejected) {
    Account account = attempt.account;
    if (rejected && !attempt.rejected) {
      attempt.rejected = true;
      // One rejection may be about the database or the TLS mode, and not about the password.
      if (proven.contains(attempt.digest) && ++account.rejectionsOfProven >= TRIES) {
        proven.remove(attempt.digest);
      }
      long now = scheduler.nanoTime();
      account.debtUntil = now + account.debt(now) + NANOS_PER_TRY;
    }
    if (--attempt.callers == 0 || rejected) {
      account.attempts.remove(attempt.digest, attempt);
    }
  }

  private static long digest(String text) {
    try {
      return ByteBuffer.wrap(
              MessageDigest.getInstance("SHA-256").digest((SALT + text).getBytes(UTF_8)))
          .getLong();
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError("Every Java platform has SHA-256", impossible);
    }
  }
}
