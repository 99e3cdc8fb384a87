package dev.cistern.internal.dialects;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares versions as drivers give them, such as {@code 3.5.10-SNAPSHOT}. */
public final class DriverVersion {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

  private DriverVersion() {}

  /** A version that is not known counts as the oldest. */
  public static boolean isAtLeast(@Nullable String version, int... least) {
    int[] numbers =
        NUMBER
            .matcher(String.valueOf(version))
            .results()
            .mapToInt(number -> Integer.parseInt(number.group()))
            .toArray();
    return Arrays.compare(numbers, least) >= 0;
  }
}
