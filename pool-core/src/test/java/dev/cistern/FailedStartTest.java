package dev.cistern;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.config.FleetStore;
import dev.cistern.monitor.FleetSnapshot;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FailedStartTest extends OnFakeClock {

  @Test
  void aPoolThatCannotStartDoesNotStayInItsFleet() {
    CountingMembership membership = new CountingMembership();
    var settings =
        settings("replicas.urls=jdbc:another:replica", "fleet.name=sales", "fleet.max-total=10")
            .fleetStore((fleet, member, changed) -> membership);

    assertThatThrownBy(() -> start(settings)).hasMessageContaining("replicas");
    clock.advance(ofSeconds(10));

    assertThat(membership.renewals).hasValue(0);
  }

  private static final class CountingMembership implements FleetStore.Membership {
    final AtomicInteger renewals = new AtomicInteger();

    @Override
    public FleetStore.Grant renew(FleetStore.Claim claim) {
      renewals.incrementAndGet();
      return new FleetStore.Grant(claim.held(), 0, 10, 10, false, false);
    }

    @Override
    public List<FleetSnapshot.Member> members() {
      return List.of();
    }

    @Override
    public void leave() {}
  }
}
