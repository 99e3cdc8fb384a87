package dev.cistern.spring.metrics;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternPool;
import dev.cistern.monitor.Counters;
import dev.cistern.monitor.EvictionReason;
import dev.cistern.monitor.FleetSnapshot;
import dev.cistern.monitor.PoolStats;
import dev.cistern.monitor.PoolStats.Counts;
import dev.cistern.monitor.PoolStats.Timing;
import dev.cistern.monitor.PoolStats.Totals;
import dev.cistern.monitor.SessionStats;
import dev.cistern.monitor.WorkloadStats;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the manual against the meters of a pool to which everything has happened. */
class DashboardTest {
  private final PrometheusMeterRegistry prometheus =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  private static final class Eventful implements Readings {
    @Override
    public PoolStats stats() {
      var once = new Timing(1, Duration.ofSeconds(1));
      var evictions = Stream.of(EvictionReason.values()).collect(toMap(why -> why, why -> 1L));
      return new PoolStats(
          new Counts(1, 1, 1, 1, 1, 1, 1),
          new Totals(once, once, once, 1, 1, Map.of("queue-full", 1L), 1, 1, 1, evictions, 1, 1),
          new SessionStats(1, 1, Map.of("lock", 1L), Map.of("lock", 1L)),
          Map.of("export", new WorkloadStats(1, 1, 1, 1, 1, once, 1)),
          Counters.NONE);
    }

    @Override
    public FleetSnapshot.Member fleetShare() {
      return new FleetSnapshot.Member("one", 1, 1, 1, 1, 1);
    }

    @Override
    public int minSize() {
      return 1;
    }

    @Override
    public int maxSize() {
      return 1;
    }

    @Override
    public Runnable follow(Function<CisternPool, Runnable> attach) {
      return () -> {};
    }
  }

  @BeforeEach
  void publish() {
    prometheus.throwExceptionOnRegistrationFailure();
    Meters meters = new Meters(prometheus, new Eventful());
    new CisternNames(meters, "sales").publish(new Timers(), false);
    meters.start();
  }

  @ParameterizedTest
  @ValueSource(strings = {"grafana-dashboard.json", "prometheus-alerts.yml"})
  void everyMetricAndLabelValueInTheDocsIsInAScrape(String file) throws IOException {
    String text = Files.readString(Path.of("../docs", file));
    String scrape = prometheus.scrape();

    assertThat(Pattern.compile("cistern_\\w+").matcher(text).results().map(MatchResult::group))
        .isNotEmpty()
        .allSatisfy(metric -> assertThat(scrape).contains("\n" + metric + "{"));
    assertThat(Pattern.compile("(state|reason|outcome)=~?\\W+([\\w|-]+)").matcher(text).results())
        .isNotEmpty()
        .allSatisfy(
            label ->
                assertThat(label.group(2).split("\\|"))
                    .allMatch(value -> scrape.contains(label.group(1) + "=\"" + value + "\"")));
  }

  @Test
  void theManualNamesEveryMeter() throws IOException {
    String manual = Files.readString(Path.of("../docs/monitoring.md"));

    assertThat(prometheus.getMeters())
        .map(meter -> "`" + meter.getId().getName() + "`")
        .allSatisfy(name -> assertThat(manual.contains(name)).as(name).isTrue());
  }
}
