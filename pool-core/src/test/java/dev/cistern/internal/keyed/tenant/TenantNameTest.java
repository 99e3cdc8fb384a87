package dev.cistern.internal.keyed.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.PoolRegistry;
import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.RegistrySettings;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** These tests only work out names: none of them connects. */
class TenantNameTest {
  @AutoClose
  private final PoolRegistry registry = new PoolRegistry(RegistrySettings.builder().build());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ann@db/sales        | jdbc:postgresql://db/sales?user=ann&password=x
      ann@db/sales        | jdbc:postgresql://DB.:05432,db/s%61les?user=%61nn&ApplicationName=bob
      ann@db/sales        | Data Source=jdbc:postgresql://db:5432/sales?USER=bob;UID=ann;PWD=x
      Ann@db:6432/sales   | Data Source=jdbc:postgresql://db:6432/sales;User Id=Ann
      ann@db/ann          | jdbc:postgresql://db/?user=ann
      ann@db/sales        | jdbc:mysql://db/sales?permitMysqlScheme&USER=ann
      ann@a,b/sales       | jdbc:mysql://b,(host=a)/sales?user=ann
      ann@db:1/sales      | jdbc:sqlserver://;serverName=db;port=1;database=sales;user=ann
      ann@a,b/sales       | jdbc:mariadb:sequential://b,a:3306/sales?user=ann
      ann@db/sales        | jdbc:mysql://ann:hunter2@db/sales
      ann@db/sales        | jdbc:mysql://(host=db,port=3306,user=ann,password=hunter2)/sales
      ann@db/sales        | jdbc:sqlserver://db\\any:1433;databaseName={Sales};user=ANN
      ann@db\\bi/sales    | jdbc:sqlserver://db\\BI;database=sales;userName=ann
      ann@db/sales        | jdbc:oracle:thin:ANN/hunter2@//db:1521/sales
      ann@db/sales        | jdbc:oracle:thin:ann/hunter2@(DESCRIPTION=(ADDRESS=(HOST=db)(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=sales)))
      ann@db/sales        | jdbc:oracle:thin:ann/hunter2@TCPS://db:01521/sales
      ann@td              | jdbc:teradata://td/LOGMECH=LDAP,LOGDATA='Ann@@hunter2'
      ann@td              | Data Source=td;LOGMECH=LDAP;LOGDATA=password=hunter2@@x authcid=ann
      td                  | Data Source=td;LOGMECH=JWT;LOGDATA=token=hunter2
      ann@td/sales        | Data Source=TD;User Id=ANN;DATABASE=sales;DBS_PORT=1025
      ann@td/sales        | jdbc:teradata://td/USER=ann,PASSWORD=hunter2,DATABASE=sales
      ann@acme.example/bi | jdbc:snowflake://acme.example/?user=ANN&db=BI&warehouse=w
      db:8443/hive        | jdbc:trino://db:8443/hive/?accessToken=hunter2
      """)
  void aTenantIsTheLoginServerAndDatabaseHoweverTheyAreSpelt(String name, String string) {
    assertThat(registry.tenantOf(string).name()).isEqualTo(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Data Source=jdbc:postgresql://db/sales?user=bob;User Id=ann",
        "jdbc:postgresql://db/sales?user=ann&user=bob",
        "Data Source=jdbc:mysql://db/sales?permitMysqlScheme&USER=bob;User Id=ann",
        "jdbc:mariadb://db/sales?user=ann&host=other",
        "jdbc:mariadb://db/sales?user=ann&port=1",
        "jdbc:mariadb://address=(host=db)/sales?user=ann&host=other",
        "jdbc:sqlserver://;serverName=other;serverName=db",
        "Data Source=td;User Id=ann;LOGMECH=LDAP;LOGDATA=bob@@secret",
        "jdbc:sqlserver://db:1;port=1433",
        "jdbc:sqlserver://db;database=a;databaseName=b"
      })
  void aStringCannotLogInAsOneTenantAndCountAsAnother(String string) {
    assertThatThrownBy(() -> registry.tenantOf(string))
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageContaining("two different");
  }

  @Test
  void aNameIsOneShortLineWithoutAPasswordThatRanIntoTheUser() {
    assertThat(registry.tenantOf("Data Source=td;User Id=ann Password=hunter2").name())
        .doesNotContain("hunter2");
    assertThat(registry.tenantOf("jdbc:postgresql://db/d?user=a%0Ab" + "x".repeat(9000)).name())
        .startsWith("a bx")
        .hasSizeLessThan(220);
  }

  @Test
  void aNameHasNoHalfCharacterThatAScrapeCouldNotEncode() {
    for (String user : new String[] {"a\uD83D", "a" + "\uD83D\uDE00".repeat(200)}) {
      String name = registry.tenantOf("Data Source=td;User Id=" + user).name();

      assertThat(UTF_8.newEncoder().canEncode(name)).isTrue();
    }
  }
}
