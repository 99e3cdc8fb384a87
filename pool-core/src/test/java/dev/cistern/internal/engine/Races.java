package dev.cistern.internal.engine;

import dev.cistern.config.PoolSettings;
import dev.cistern.monitor.EvictionReason;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The scenarios of {@link InterleavingTest}, one in each public method: borrowers against each
 * other, the timer, the shared cap and a close.
 */
public final class Races {

  /** Nothing opens or closes in it, so it can be explored further in the same time. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Quick {}

  private static final Limits ONE = Limits.of(PoolSettings.builder().minSize(1).maxSize(1).build());
  private static final Limits TWO = Limits.of(PoolSettings.builder().minSize(2).maxSize(2).build());

  private static final Limits ONE_OF_TWO =
      Limits.of(PoolSettings.builder().minSize(1).maxSize(2).build());
  private static final Limits EMPTY = Limits.of(PoolSettings.builder().maxSize(1).build());
  private static final Limits IMPATIENT =
      Limits.of(PoolSettings.builder().minSize(1).maxSize(1).shutdownGrace(Duration.ZERO).build());

  // Lincheck makes this class anew for each interleaving, and does not watch that.
  private final World one = new World(ONE, 0);
  private final World oneWithRunningTime = new World(ONE, 2_000_000);
  private final World two = new World(TWO, 0);
  private final World withRoom = new World(ONE_OF_TWO, 0);
  private final World empty = new World(EMPTY, 0);
  private final Pool<AtomicInteger> besideEmpty = empty.newPool(EMPTY);
  private final World impatient = new World(IMPATIENT, 0);

  /** Time stands still, so a return only nudges the first waiter. */
  @Quick
  public void everyNudgedWaiterIsServedAndNoConnectionHasTwoOwners() {
    threeBorrowers(one);
  }

  /** Time runs, so a return hands its connection over. */
  @Quick
  public void everyOverdueWaiterIsServedAndNoConnectionHasTwoOwners() {
    threeBorrowers(oneWithRunningTime);
  }

  private static void threeBorrowers(World world) {
    world.together(world::useOnce, world::useOnce, world::useOnce);
    require(world.borrow().generation() == 4, "two borrows have had the same generation");
  }

  public void twoReturnsServeTwoWaitersEvenIfOnlyTheFirstIsNudged() {
    Slot<AtomicInteger> first = two.borrow();
    Slot<AtomicInteger> second = two.borrow();
    two.together(
        two::borrow,
        two::borrow,
        () -> {
          first.release(first.ticket());
          second.release(second.ticket());
        });
  }

  @Quick
  public void aSecondReturnNeverFreesTheNextBorrowersConnection() {
    Slot<AtomicInteger> slot = one.borrow();
    long ticket = slot.ticket();
    one.together(
        () -> slot.release(ticket),
        () -> {
          if (slot.beginCleanup(ticket)) {
            one.use(slot);
            slot.endCleanup();
          }
        },
        () -> one.use(one.borrow()));
    require(slot.isBorrowed(), "the connection was freed under its borrower");
  }

  @Quick
  public void aReturnWhileThePoolDecidesWhetherToGrowCausesNoLogin() {
    Slot<AtomicInteger> held = withRoom.borrow();
    withRoom.together(withRoom::useOnce, () -> held.release(held.ticket()));
    require(withRoom.database.open.get() == 1, "a waiter that a return serves has cost a login");
  }

  public void replacingConnectionsNeverExceedsMaxSizeOrStrandsAWaiter() {
    one.together(
        one::useOnce,
        one.pool::evict,
        () -> {
          Slot<AtomicInteger> slot = one.borrow();
          slot.discard(slot.ticket(), EvictionReason.ABORTED, null);
        });
  }

  public void aPingNeverTouchesABorrowedConnectionOrStrandsAWaiter() {
    twoBorrowersAndTheTimer(Duration.ofMillis(600));
  }

  public void norDoesTheEndOfALifetime() {
    twoBorrowersAndTheTimer(Duration.ofHours(1));
  }

  private void twoBorrowersAndTheTimer(Duration time) {
    one.together(one::useOnce, one::useOnce, () -> one.ringAfter(time));
  }

  public void aReturnReachesAnotherPoolsWaiterWithoutPassingTheCap() {
    Slot<AtomicInteger> held = empty.borrow();
    empty.together(() -> held.release(held.ticket()), () -> empty.useOnce(besideEmpty));
  }

  public void aCloseWaitsForItsBorrowerAndLeavesNothingOpen() {
    Runnable borrower =
        () -> {
          try {
            one.useOnce();
          } catch (IllegalStateException refused) {
            require(one.pool.isClosed(), "a running pool refused a borrower");
          }
        };
    one.together(borrower, borrower, () -> close(one));
  }

  public void aReturnAtTheEndOfTheGraceClosesTheConnectionOnce() {
    Slot<AtomicInteger> held = impatient.borrow();
    long ticket = held.ticket();
    impatient.together(
        () -> held.release(ticket),
        () -> held.discard(ticket, EvictionReason.ABORTED, null),
        () -> close(impatient));
  }

  private static void close(World world) {
    world.pool.close();
    Pool.awaitEmpty(List.of(world.pool), PoolSettings.UNLIMITED);
    require(world.database.open.get() == 0, "the close has left a connection open");
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(otherwise);
    }
  }
}
