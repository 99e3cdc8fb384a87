package dev.cistern.internal.engine;

import dev.cistern.monitor.EvictionReason;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * One connection's place in a pool, for as long as the connection lives.
 *
 * <p>Who owns the connection is decided by compare-and-set on one word:
 *
 * <pre>
 *   generation (borrows so far) | AGED | RETIRE | SUSPECT | state
 *
 *   CHECKING &lt;--&gt; IDLE --&gt; LENT --&gt; CLEANING --&gt; FINISHING      any state --&gt; GONE
 *                  ^--------'---------'------------'
 * </pre>
 *
 * <p>A borrower's ticket is the word of a lent slot without flags. Swapping exactly that word on
 * return therefore rejects a second or stale return, and notices any flag, in one step. Flags are
 * set only under the pool's lock, and a flagged slot is lent only under it.
 *
 * <p>Whoever ends a borrow swaps the word first, which needs no heap, and tells the pool after. If
 * the telling fails, the next sweep finds the slot as it was left.
 *
 * @param <R> a connection
 */
public final class Slot<R> {
  private static final long IDLE = 0;
  private static final long LENT = 1;
  private static final long CLEANING = 2;
  private static final long CHECKING = 3;
  private static final long GONE = 4;

  /** The borrower has left, and a worker is finishing the return. */
  private static final long FINISHING = 5;

  private static final long STATE = 7;

  /** It must be pinged before it is lent. */
  private static final long SUSPECT = 1 << 3;

  /** It must be closed when it comes back. */
  private static final long RETIRE = 1 << 4;

  /** It is too old for a job of unstated length. */
  private static final long AGED = 1 << 5;

  private static final long FLAGS = SUSPECT | RETIRE | AGED;
  private static final int GENERATION_SHIFT = 8;
  private static final long NEXT_GENERATION = 1L << GENERATION_SHIFT;

  private static final VarHandle WORD;

  static {
    try {
      WORD = MethodHandles.lookup().findVarHandle(Slot.class, "word", long.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  // The JVM keeps fields of one size in order, so the word has a cache line to itself.
  @SuppressWarnings("UnusedVariable")
  private long before1, before2, before3, before4, before5, before6;

  private volatile long word = CHECKING;

  /** The ticket of the last borrow that reached its borrower. Read only seconds later. */
  private long received;

  @SuppressWarnings("UnusedVariable")
  private long after1, after2, after3, after4, after5, after6;

  private final R resource;
  private final PoolLock<R> lock;
  private final Gate gate;
  final History history;
  final Trail trail;

  // Written by the borrower without ordering. Nothing but a preference depends on them.
  @Nullable Thread holder;
  @Nullable Throwable borrowSite;

  Slot(R resource, PoolLock<R> lock, Gate gate, History history, Trail trail) {
    this.resource = resource;
    this.lock = lock;
    this.gate = gate;
    this.history = history;
    this.trail = trail;
  }

  /** Returns the connection. */
  public R resource() {
    return resource;
  }

  /** Returns the proof of the current borrow. Call it before the borrower can return the slot. */
  public long ticket() {
    return ((long) WORD.get(this) & -NEXT_GENERATION) | LENT;
  }

  /** Like {@link #ticket}, for whoever will end the borrow. Without this the sweeper ends it. */
  public long receive() {
    received = ticket();
    return received;
  }

  boolean isReceived() {
    return received == ticket();
  }

  /** Gives back a connection that is ready for the next borrower. A stale ticket does nothing. */
  public void release(long ticket) {
    giveBack(ticket);
  }

  /**
   * Ends the borrow but keeps the connection, to clean it up. Returns false for a stale ticket;
   * otherwise {@link #endCleanup} or {@link #discard} must follow.
   */
  public boolean beginCleanup(long ticket) {
    return move(ticket, CLEANING);
  }

  /** Says that the borrower leaves the rest of the clean-up to a worker, and holds nothing more. */
  public void finishOnWorker(long ticket) {
    if (move((ticket & ~STATE) | CLEANING, FINISHING) && gate.isShut()) {
      lock.run(Reconciler::returnedPastClosedGate);
    }
  }

  /** Gives back the connection after {@link #beginCleanup}. */
  public void endCleanup() {
    long seen = word;
    giveBack((seen & -NEXT_GENERATION) | ((seen & STATE) == FINISHING ? FINISHING : CLEANING));
  }

  /** Gives back a connection to be aborted, during a borrow or its clean-up. */
  public void discard(long ticket, EvictionReason reason, @Nullable Throwable cause) {
    if (tryEndBorrow(ticket >>> GENERATION_SHIFT)) {
      lock.update(locked -> locked.closer.abort(this, reason, cause));
    }
  }

  /** Ends a borrow whose work is still running, which is cancelled before the abort. */
  public void discardRunning(long ticket, EvictionReason reason, @Nullable Throwable cause) {
    if (tryEndBorrow(ticket >>> GENERATION_SHIFT)) {
      lock.update(locked -> locked.closer.cancelAndAbort(this, reason, cause));
    }
  }

  /** Returns whether somebody is waiting for a connection of this pool. */
  public boolean isWanted() {
    return gate.hasWaiters();
  }

  /** Returns a number that changes whenever a borrower of this pool has to wait. */
  public int waitsInPool() {
    return gate.waits();
  }

  /** Has the connection closed when it comes back. */
  public void retire(EvictionReason reason, @Nullable Throwable cause) {
    lock.update(locked -> locked.retire(this, reason, cause));
  }

  /** Retires every connection of the pool, unless an earlier call has already caught this one. */
  public void retireWithSiblings(EvictionReason reason, @Nullable Throwable cause) {
    lock.update(
        locked -> {
          if (!isRetiring()) {
            locked.drain(reason, cause);
          }
        });
  }

  /** Retires every connection of the pool, even after this one has closed. */
  public void retireAll(EvictionReason reason) {
    lock.update(locked -> locked.drain(reason, null));
  }

  /** Has every connection of the pool pinged before it is next lent. */
  public void suspectSiblings() {
    lock.update(Reconciler::suspectAll);
  }

  /** Returns whether the connection will never be lent again. */
  public boolean isRetiring() {
    long seen = word;
    return (seen & RETIRE) != 0 || (seen & STATE) == GONE;
  }

  /** Remembers the calling borrower's stack, for a leak report. */
  public void traceBorrow() {
    borrowSite = new Throwable();
  }

  /** Lends the slot if it is idle and has no flag. This is the fast path. */
  boolean tryLend(Thread borrower) {
    long seen = (long) WORD.getOpaque(this);
    return (seen & (STATE | FLAGS)) == IDLE && lend(seen, borrower);
  }

  /** Lends the slot if it is ready, however old. */
  boolean tryLendEvenIfAged(Thread borrower) {
    long seen = word;
    return isReady(seen) && lend(seen, borrower);
  }

  /** Lends a slot that is being checked, and so is the caller's. */
  void lendChecked(Thread borrower) {
    word = (word & ~STATE) + NEXT_GENERATION + LENT;
    holder = borrower;
  }

  private boolean lend(long seen, Thread borrower) {
    if (!WORD.compareAndSet(this, seen, seen + NEXT_GENERATION + LENT)) {
      return false;
    }
    // Storing a reference costs a barrier in the garbage collector; comparing one does not.
    if (holder != borrower) {
      holder = borrower;
    }
    return true;
  }

  private void giveBack(long owned) {
    if (!WORD.compareAndSet(this, owned, owned & ~STATE)) {
      giveBackFlagged(owned);
    } else if (!gate.isOpen()) {
      // A waiter closes the gate and then looks at the slots. We freed the slot and then looked
      // at the gate. So at least one of us sees the other.
      lock.run(Reconciler::returnedPastClosedGate);
    }
  }

  private void giveBackFlagged(long owned) {
    if (move(owned, IDLE)) {
      lock.update(locked -> locked.closer.closeIfRetired(this));
    }
  }

  /** Undoes a borrow that never reached its borrower. The next sweep offers the slot again. */
  void putBack(long ticket) {
    move(ticket, IDLE);
  }

  /** Claims an idle slot for a ping. The ping settles any suspicion raised before it. */
  boolean tryBeginCheck() {
    long seen = word;
    return (seen & STATE) == IDLE && WORD.compareAndSet(this, seen, (seen & ~SUSPECT) | CHECKING);
  }

  void endCheck() {
    move((word & -NEXT_GENERATION) | CHECKING, IDLE);
  }

  /** Ends the slot if it is idle and has not been lent since that generation. */
  boolean tryEndIdle(long generation) {
    return move((generation << GENERATION_SHIFT) | IDLE, GONE);
  }

  /** Ends the slot if the borrow of that generation, or its clean-up, is still going on. */
  boolean tryEndBorrow(long generation) {
    long base = generation << GENERATION_SHIFT;
    return move(base | LENT, GONE) || move(base | CLEANING, GONE) || move(base | FINISHING, GONE);
  }

  void endFailedCheck() {
    move((word & -NEXT_GENERATION) | CHECKING, GONE);
  }

  /** Changes the state and keeps the flags, if the generation and state are those expected. */
  private boolean move(long expected, long state) {
    while (true) {
      long seen = word;
      if ((seen & ~FLAGS) != expected) {
        return false;
      }
      if (WORD.compareAndSet(this, seen, (seen & ~STATE) | state)) {
        return true;
      }
    }
  }

  /** Demands a ping before the next borrow, unless the slot was lent since that generation. */
  boolean suspectIfIdleSince(long generation) {
    long seen = word;
    return (seen & ~FLAGS) == generation << GENERATION_SHIFT
        && WORD.compareAndSet(this, seen, seen | SUSPECT);
  }

  void flagSuspect() {
    flag(SUSPECT);
  }

  void flagRetire() {
    flag(RETIRE);
  }

  void flagAged() {
    flag(AGED);
  }

  private void flag(long flag) {
    long unused = (long) WORD.getAndBitwiseOr(this, flag);
  }

  long generation() {
    return word >>> GENERATION_SHIFT;
  }

  boolean isIdle() {
    return (word & STATE) == IDLE;
  }

  /** Whether it could be lent without a ping. */
  boolean isReady() {
    return isReady(word);
  }

  private static boolean isReady(long word) {
    return (word & (STATE | SUSPECT | RETIRE)) == IDLE;
  }

  /** Whether it is idle, and needs a ping. Nobody can borrow it then without the pool's lock. */
  boolean isCold() {
    return (word & (STATE | SUSPECT)) == (IDLE | SUSPECT);
  }

  boolean isBorrowed() {
    long state = word & STATE;
    return state == LENT || state == CLEANING;
  }

  /** Whether it is with a borrower, or on its way back from one. */
  boolean isOut() {
    long state = word & STATE;
    return state == LENT || state == CLEANING || state == FINISHING;
  }

  boolean isCleaning() {
    return (word & STATE) == CLEANING;
  }

  boolean isChecking() {
    return (word & STATE) == CHECKING;
  }

  /** Whether a worker is about to free it, and the thread may have a question for it. */
  boolean isWorthWaitingFor(Thread thread) {
    return isFinishing() && trail.expectsQuestionFrom(thread);
  }

  boolean isFinishing() {
    return (word & STATE) == FINISHING;
  }

  /** Returns whether the connection has left the pool. */
  public boolean isGone() {
    return (word & STATE) == GONE;
  }
}
