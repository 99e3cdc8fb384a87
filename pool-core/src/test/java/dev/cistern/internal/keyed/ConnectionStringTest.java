package dev.cistern.internal.keyed;

import static dev.cistern.config.KeyMatching.EXACT;
import static dev.cistern.config.KeyMatching.NORMALIZED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.KeyMatching;
import dev.cistern.config.PoolSettings;
import dev.cistern.config.RegistrySettings;
import dev.cistern.dialect.QueryBand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionStringTest {

  /** Reads a string under an operator who allows each of its attributes. */
  private static PoolSettings settings(String text) {
    ConnectionString string = ConnectionString.parse(text);
    String[] attributes = string.driverProperties().keySet().toArray(String[]::new);
    RegistrySettings operator =
        RegistrySettings.builder().allowedDriverProperties(attributes).build();
    return new TenantPolicy(operator).admit(string, Map.of());
  }

  private static String key(String text, KeyMatching matching) {
    return ConnectionString.parse(text).key(matching);
  }

  @Test
  void attributesBecomeSettingsAndTheRestGoesToTheDriver() {
    PoolSettings settings =
        settings(
            "Data Source=jdbc:x://h/sales; user id = ann ;PASSWORD=\"a\"\";b\";MinPoolSize=2;max pool size=20;"
                + "Connection Pooling=False;Connection Pooling Timeout=90;AccountName='$M''s';Log Mech=LDAP;QueryBand='App=ledger;'");

    assertThat(List.of(settings.url(), settings.username(), settings.password()))
        .containsExactly("jdbc:x://h/sales", "ann", "a\";b");
    assertThat(List.of(settings.minSize(), settings.maxSize())).containsExactly(2, 20);
    assertThat(settings.pooling()).isFalse();
    assertThat(settings.idleTimeout()).isEqualTo(Duration.ofSeconds(90));
    assertThat(settings.driverProperties())
        .containsOnly(entry("ACCOUNT", "$M's"), entry("LogMech", "LDAP"));
    assertThat(settings.tags()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"Username,Password", "UID,PWD", "user name,pwd"})
  void theUsualDotNetSpellingsAreUnderstood(String user, String password) {
    PoolSettings settings =
        settings(
            "Data Source=h;%s=ann;%s=x;Pooling=false;Minimum Pool Size=1;Maximum Pool Size=2;Connection Pooling Timeout=Off"
                .formatted(user, password));

    assertThat(List.of(settings.username(), settings.password())).containsExactly("ann", "x");
    assertThat(List.of(settings.minSize(), settings.maxSize())).containsExactly(1, 2);
    assertThat(settings.pooling()).isFalse();
    assertThat(settings.idleTimeout()).isEqualTo(PoolSettings.UNLIMITED);
    assertThat(settings.driverProperties()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password2",
        "useSSL",
        "role",
        "db",
        "sid",
        "maxIdleTime",
        "poolName",
        "passcode",
        "connectTimeout"
      })
  void aDriversPropertyIsNoNearMiss(String name) {
    assertThat(settings("Data Source=h;" + name + "=1").driverProperties()).containsOnlyKeys(name);
  }

  @Test
  void aPlainUrlIsTakenWholeAndGetsTheOnDemandPreset() {
    PoolSettings settings = settings(" jdbc:sqlserver://h;user=ann;Application Name='5 ");

    assertThat(settings.url()).isEqualTo("jdbc:sqlserver://h;user=ann;Application Name='5");
    assertThat(settings.describe())
        .contains(
            entry("pooling", "true"),
            entry("min-size", "0"),
            entry("max-size", "100"),
            entry("idle-timeout", "1m"));
  }

  @Test
  void aBareHostMeansTeradata() {
    assertThat(settings("Data Source=tdprod.example.com").url())
        .isEqualTo("jdbc:teradata://tdprod.example.com");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "h/LOGMECH=BROWSER",
        "h,USER=dbc",
        "h:1025",
        "h%2FLOG=DEBUG",
        "h x",
        "ann@h",
        "'h\n/x'",
        "''"
      })
  void aBareHostCannotSmuggleAnything(String host) {
    assertThatThrownBy(() -> ConnectionString.parse("Data Source=" + host))
        .hasMessageStartingWith("Data Source");
  }

  @Test
  void namesAreSpeltAsACaseSensitiveDriverNeedsThem() {
    assertThat(
            settings(
                    "Data Source=jdbc:postgresql://127.0.0.1/a;PWD=x;SSL Mode=require;application name=x")
                .driverProperties())
        .containsOnly(
            entry("sslmode", "require"), entry("ApplicationName", "x"), entry("sslcert", ""));
  }

  @Test
  void theQueryBandGivesTagsAndIdentity() {
    BandedString split =
        BandedString.split(
            "Data Source=h; query band = ' App = a=b ; proxyUser=bob;PROXYROLE=r;' ;User Id=ann");

    assertThat(split.band()).isEqualTo(new QueryBand(Map.of("App", "a=b"), "bob", "r"));
    assertThat(split.rest()).isEqualTo("Data Source=h;User Id=ann");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      Data Source=h;Password='hunter22                             | Password | never closed
      Data Source=h;Password='a'hunter22'                          | Password | closing quote
      Data Source=h;Password=a;hunter22;User Id=ann                | after Password | name=value
      Data Source=h;Password=hunter22;pass word=hunter22           | pass word | twice
      Data Source=h;User Id=ann;user=bob                           | user | twice
      Data Source=h;UID=ann;Username=bob                           | Username | twice
      Data Source=h;Max Pool Sise=2                                | Max Pool Sise | misspelling of Max Pool Size
      Data Source=h;Pasword=hunter22                               | Pasword | misspelling of Password
      Data Source=h;Poolign=false                                  | Poolign | misspelling of Connection Pooling
      Data Source=h;QueryBnad='PROXYUSER=bob'                      | QueryBnad | misspelling of QueryBand
      Data Source=h;Query_Band='PROXYUSER=bob'                     | Query_Band | misspelling of QueryBand
      Data Source=h;tmode=a;TMODE=a                                | TMODE | twice
      Data Source=h;Max Pool Size=many                             | Max Pool Size = 'many' | whole number
      Data Source=h;Max Pool Size=5 Password=hunter22              | Max Pool Size | whole number
      Data Source=h;Min Pool Size=-1                               | Min Pool Size | 0 or more
      Data Source=h;Connection Pooling Timeout=1m                  | Connection Pooling Timeout | seconds
      Data Source=h;Connection Pooling=2                           | Connection Pooling | true or false
      Data Source=h;Min Pool Size=6;Max Pool Size=5                | Min Pool Size | above Max Pool Size
      User Id=ann;Password=hunter22                                | Data Source | no JDBC URL
      postgres://ann:hunter22@h/db?ssl=true                        | connection string | no JDBC URL
      Data Source=postgres://ann:hunter22@h/db                     | Data Source | JDBC URL
      Data Source=h;QueryBand='a=1;';Query Band='b=2;'             | QueryBand | twice
      Data Source=h;QueryBand='a=1;hunter22'                       | QueryBand | pair number 2
      Data Source=h;QueryBand='PROXYUSER=a;proxyuser=b'            | QueryBand | repeats
      Data Source=h;QueryBand='PROXYROLE=r'                        | QueryBand | needs a PROXYUSER
      Data Source=h;QueryBand='PROXYUSER= '                        | QueryBand | empty
      Data Source=h;QueryBand=App=a;PROXYUSER=bob                  | QueryBand | quotes
      jdbc:sqlserver://h;QueryBand='PROXYUSER=bob'                 | QueryBand | Data Source
      """)
  void anErrorNamesTheAttributeAndShowsNoSecret(String text, String attribute, String reason) {
    assertThatThrownBy(() -> settings(text))
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageContainingAll(attribute, reason)
        .hasMessageNotContaining("hunter22");
  }

  @Test
  void theLengthAndTheNumberOfAttributesAreLimited() {
    String start = "Data Source=h;Password='";
    String longest = start + "x".repeat(65_536 - start.length() - 1) + "'";
    String many =
        IntStream.range(0, 300).mapToObj(i -> "a" + i + "=1;").collect(Collectors.joining());

    assertThat(settings(longest).password()).startsWith("xxx");
    assertThatThrownBy(() -> settings(longest.replace("='", "='xx")))
        .hasMessageContainingAll("Password", "64 KB")
        .hasMessageNotContaining("xx");
    assertThatThrownBy(() -> settings(many)).hasMessageContaining("at most 256");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      Data Source=h;a=1;b=2;                                | true  | true
      QueryBand='x=1;';Data Source=h;a=1;b=2                | true  | true
      Data Source=h;a=1;  query band = "x=2;y=3" ;b=2       | true  | true
      Data Source=h;a=1;b=2; QueryBand='x=1;';              | true  | true
      Data Source=h;b=2;a=1                                 | true  | false
      Data Source=h; a=1;b=2                                | true  | false
      DATASOURCE=h;A='1';b=2                                | true  | false
      Data Source=H;a=1;b=2                                 | false | false
      Data Source=h;a=1;b=' 2'                              | false | false
      Data Source=h;a='1;b=2'                               | false | false
      Data Source=h;a=1;b=2;Max Pool Size=100               | false | false
      """)
  void whichStringsShareAPool(String text, boolean normalized, boolean exact) {
    String base = "Data Source=h;a=1;b=2";

    assertThat(key(text, NORMALIZED).equals(key(base, NORMALIZED))).isEqualTo(normalized);
    assertThat(key(text, EXACT).equals(key(base, EXACT))).isEqualTo(exact);
  }

  @Test
  void anyValuesSurviveAnySpellingAndOnlyValuesChangeTheKey() {
    Random random = new Random(6);
    for (int round = 0; round < 2_000; round++) {
      Map<String, String> attributes = new HashMap<>(Map.of("datasource", "h"));
      List.of("password", "alpha", "beta")
          .forEach(name -> attributes.put(name, noise(random, "ab ;='\"\\é\n", 8)));
      String text = spell(attributes, random);
      PoolSettings settings = settings(text);

      assertThat(settings.password()).as(text).isEqualTo(attributes.get("password"));
      assertThat(settings.driverProperties().values())
          .as(text)
          .containsExactlyInAnyOrder(attributes.get("alpha"), attributes.get("beta"));
      assertThat(key(spell(attributes, random), NORMALIZED))
          .as(text)
          .isEqualTo(key(text, NORMALIZED));
      attributes.merge(random.nextBoolean() ? "password" : "gamma", " ", String::concat);
      assertThat(key(spell(attributes, random), NORMALIZED))
          .as(text)
          .isNotEqualTo(key(text, NORMALIZED));
    }
  }

  @Test
  void anyTextIsReadOrRefusedAndNeverShowsItsPassword() {
    String[] pieces = {
      "Data Source=",
      "h",
      "jdbc:x://h/",
      "jdbc:h2:mem:",
      "QueryBand=",
      "PROXYUSER=",
      "Max Pool Size=",
      "file=",
      "7",
      ";",
      ";",
      ";",
      "=",
      "'",
      "\"",
      " ",
      "?",
      "&",
      "%",
      "%41",
      "(",
      "{",
      "@",
      ":",
      "\\",
      "\0",
      "\u2028",
      "İ"
    };
    Random random = new Random(66);
    int accepted = 0;
    for (int round = 0; round < 30_000; round++) {
      StringBuilder text = new StringBuilder(random.nextBoolean() ? "Data Source=" : "");
      random.ints(random.nextInt(10), 0, pieces.length).forEach(i -> text.append(pieces[i]));
      text.append(";Password=hunter22");
      String shown;
      try {
        shown = settings(text.toString()).toString();
        accepted++;
      } catch (InvalidSettingException refused) {
        shown = refused.getMessage();
      }
      assertThat(shown).as(text.toString()).doesNotContain("hunter22");
    }
    assertThat(accepted).isGreaterThan(100);
  }

  private static String spell(Map<String, String> attributes, Random random) {
    List<String> parts = new ArrayList<>();
    attributes.forEach(
        (name, value) -> {
          StringBuilder part = new StringBuilder();
          name.chars()
              .forEach(
                  c ->
                      part.append(noise(random, " ", 1))
                          .appendCodePoint(random.nextBoolean() ? c : Character.toUpperCase(c)));
          String quote =
              value.matches("[ab]*") ? noise(random, "'\"", 1) : random.nextBoolean() ? "'" : "\"";
          parts.add(
              part
                  + " = "
                  + quote
                  + value.replace(quote, quote + quote)
                  + quote
                  + noise(random, " \t", 2));
        });
    if (random.nextBoolean()) {
      parts.add("QueryBand='n=" + random.nextInt() + ";'");
    }
    Collections.shuffle(parts, random);
    return String.join(";", parts) + noise(random, "; ", 2);
  }

  private static String noise(Random random, String alphabet, int longest) {
    return random
        .ints(random.nextInt(longest + 1), 0, alphabet.length())
        .mapToObj(i -> alphabet.substring(i, i + 1))
        .collect(Collectors.joining());
  }
}
