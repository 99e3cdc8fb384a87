package dev.cistern.internal.jdbc.handle;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that must be closed before its connection goes back: a node in the borrow's list.
 *
 * <p>Threads that share a borrow may lose a resource from the list, but cannot make it loop, since
 * {@code older} only ever points back in time; and a lost resource is still cut off.
 */
abstract class Resource extends Handle {
  private @Nullable Resource older;
  private @Nullable Resource newer;
  boolean closed;

  Resource(Borrow borrow) {
    super(borrow);
  }

  /** Closes the driver's object. */
  abstract void closeTarget() throws SQLException;

  /** Returns the statement to name as the source of this resource's results. */
  abstract @Nullable Statement statement() throws SQLException;

  /** Called when the borrower has closed a result that came from here. */
  abstract void resultClosed() throws SQLException;

  /** Puts a resource at the head of its borrow's list. */
  static <R extends Resource> R track(R opened) {
    Resource resource = opened;
    Borrow borrow = resource.borrow;
    Resource newest = borrow.newest;
    if (newest != null) {
      resource.older = newest;
      newest.newer = resource;
    }
    borrow.newest = resource;
    borrow.opened(resource);
    return opened;
  }

  /** Counts as closed from now on, and leaves the list. */
  final void markClosed() {
    Resource before = older;
    Resource after = newer;
    closed = true;
    older = newer = null;
    if (before != null) {
      before.newer = after;
    }
    if (after != null) {
      after.older = before;
    }
    if (borrow.newest == this) {
      borrow.newest = before;
    }
    borrow.closed(this);
  }

  /** Returns those of a list that are open, newest first. From another thread it may miss one. */
  static List<Resource> openFrom(@Nullable Resource newest) {
    if (newest == null) {
      return List.of();
    }
    List<Resource> open = new ArrayList<>();
    for (Resource resource = newest; resource != null; resource = resource.older) {
      if (!resource.closed) {
        open.add(resource);
      }
    }
    return open;
  }
}
