package dev.cistern.internal.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.config.PoolSettings;
import dev.cistern.internal.jdbc.Lifecycle;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoutesTest {

  private final Routes routes = new Routes(1);
  private final Lifecycle pool = newPool();

  @Test
  void endlessSpellingsStayWithinTheBudget() {
    List<Address> remembered = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      Address spelling = address(" ".repeat(10_000) + i);
      routes.remember(spelling, pool);
      remembered.add(spelling);
      remembered.removeIf(earlier -> routes.find(earlier) == null);
      assertThat(remembered).hasSizeLessThan(105);
    }
    assertThat(remembered).isNotEmpty();
  }

  @Test
  void theStringsOfAClosedPoolAreForgotten() {
    routes.remember(address("gone"), pool);
    routes.remember(address("live"), newPool());
    pool.close();

    routes.forgetClosedPools();

    assertThat(routes.find(address("gone"))).isNull();
    assertThat(routes.find(address("live"))).isNotNull();
  }

  private static Lifecycle newPool() {
    return new Lifecycle(PoolSettings.builder().build(), null, null);
  }

  private static Address address(String text) {
    return new Address(text);
  }
}
