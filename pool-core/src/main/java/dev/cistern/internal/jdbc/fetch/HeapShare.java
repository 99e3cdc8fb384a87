package dev.cistern.internal.jdbc.fetch;

/**
 * The part of the heap that the blocks of all open results share. A result renews its claim for
 * each block, and gets no more than an equal part, so a newcomer has its part as soon as the others
 * have moved on by one block. Nobody waits: a result that is granted nothing reads a small block.
 */
final class HeapShare {
  /**
   * A quarter, which can be half for a moment: a driver holds one block while it reads the next.
   */
  static final HeapShare OF_THIS_JVM = new HeapShare(Runtime.getRuntime().maxMemory() / 4);

  private final long total;
  private long claimed;
  private int claimants;

  HeapShare(long total) {
    this.total = total;
  }

  synchronized long claimed() {
    return claimed;
  }

  synchronized Claim newClaim() {
    claimants++;
    return new Claim();
  }

  /** What one result holds. */
  final class Claim {
    private long bytes;
    private boolean released;

    /** Returns the most that {@link #renew} would grant now. */
    long available() {
      synchronized (HeapShare.this) {
        return released ? 0 : Math.min(total / claimants, total - claimed + bytes);
      }
    }

    /** Replaces the claim, and returns how much of the new one is granted. */
    long renew(long wanted) {
      synchronized (HeapShare.this) {
        long granted = Math.min(wanted, available());
        claimed += granted - bytes;
        bytes = granted;
        return granted;
      }
    }

    /** Gives the claim up for good. From any thread, any number of times. */
    void release() {
      synchronized (HeapShare.this) {
        if (!released) {
          renew(0);
          released = true;
          claimants--;
        }
      }
    }
  }
}
