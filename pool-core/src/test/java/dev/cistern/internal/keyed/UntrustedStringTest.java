package dev.cistern.internal.keyed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.PoolRegistry;
import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.PoolSettings;
import dev.cistern.config.RegistrySettings;
import dev.cistern.config.TenantLogin;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** These tests only work out settings: none of them connects. */
class UntrustedStringTest {

  private static final String KNOWN_DRIVERS =
      "postgresql: redshift: mysql: mariadb: sqlserver: oracle:thin:@ db2: snowflake: databricks:"
          + " trino: clickhouse: hive2:";

  private final RegistrySettings.Builder operator = RegistrySettings.builder();

  private PoolSettings admit(String text) {
    return new TenantPolicy(operator.build()).admit(ConnectionString.parse(text), Map.of());
  }

  private void assertRefused(String text, String... words) {
    assertThatThrownBy(() -> admit(text), text)
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageContainingAll(words);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // PostgreSQL and Redshift
        "socketFactory socketFactoryArg sslfactory sslhostnameverifier sslpasswordcallback xmlFactoryFactory",
        "authenticationPluginClassName connectExecutor loggerFile sslcert sslkey sslrootcert service jaasApplicationName",
        "plugin_name IniFile LogPath profile AuthProfile ssltruststore",
        // MySQL and MariaDB
        "allowLoadLocalInfile allowLoadLocalInfileInPath allowUrlInLocalInfile allowLocalInfile autoDeserialize",
        "queryInterceptors propertiesTransform logger profilerEventHandler ha.loadBalanceStrategy useConfigs",
        "clientInfoProvider loadBalanceExceptionChecker clientCertificateKeyStoreUrl serverRSAPublicKeyFile",
        "initSql localSocket pipe credentialType serverSslCert keyStore tlsSocketType pool",
        // H2 and DuckDB
        "INIT DATABASE_EVENT_LISTENER JAVA_OBJECT_SERIALIZER TRACE_LEVEL_FILE DEFAULT_TABLE_ENGINE AUTO_SERVER",
        "session_init_sql_file allow_unsigned_extensions temp_directory",
        // SQL Server, Oracle and Db2
        "trustManagerClass accessTokenCallbackClass clientCertificate clientKey keyStoreLocation integratedSecurity",
        "TNS_ADMIN oracle.net.wallet_location oracle.jdbc.provider.password oracle.jdbc.tokenLocation",
        "clientRerouteServerListJNDIName traceFile traceDirectory pluginName",
        // Warehouses
        "BROWSER SSLCA SSLCAPATH private_key_file client_config_file workloadIdentityProvider",
        "Auth_JWT_Key_File VolumeOperationAllowedLocalPaths GoogleServiceAccount KerberosKeytabPath externalAuthentication",
        // Cistern's own
        "driver-class-name trusted-sessions"
      })
  void dangerousPropertiesAreRefusedAsAttributesAndInEveryUrlSyntax(String names) {
    for (String name : names.split(" ", -1)) {
      assertRefused("Data Source=h;" + name + "=x", name, "allowed-driver-properties");
      for (String url :
          new String[] {
            "?%s=x", "?user=1&%s=x", ";%s=x", "/%s=x", "/USER=1,%s=x", "/db:%s=x;", "(%s=x)", "?%s"
          }) {
        assertRefused("jdbc:x://h" + url.formatted(name), name);
        assertRefused("jdbc:mysql://h" + url.formatted(name), name);
      }
      for (String driver : KNOWN_DRIVERS.split(" ", -1)) {
        assertRefused("Data Source=jdbc:" + driver + "//h;" + name + "=x", name);
      }
    }
  }

  @Test
  void aPropertyWithAnInnocentNameIsRefusedUnlessItsDriverIsKnownToTakeItSafely() {
    assertRefused("jdbc:postgresql://h/d?colour=blue", "colour", "allowed-driver-properties");
    assertRefused("jdbc:postgresql://h/d?PGHOST=other", "PGHOST");
    assertRefused("jdbc:postgresql://h/d?warehouse=w", "warehouse");
    assertRefused("jdbc:unheard-of://h/d?ssl=true", "ssl");
    assertRefused("Data Source=h;LOGMECH=KRB5", "only to TD2 or LDAP or JWT");
    assertThat(admit("jdbc:unheard-of://h/d?user=ann&password=a%26b").url()).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://h/d?cistern.max-size=99",
        "jdbc:postgresql://h/d?ssl=true;CISTERN.maxSize=99",
        "jdbc:postgresql://h/d?%63istern.max-size=99",
        "jdbc:sqlserver://h;cistern.max-size=99",
        "Data Source=h;cistern.max-size=99"
      })
  void thePoolsOwnKeysAreRefusedWhateverTheOperatorAllows(String text) {
    operator.allowedDriverProperties("cistern.max-size");

    assertRefused(text, "the operator's to decide");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Data Source=h;Socket Factory=x",
        "Data Source='jdbc:postgresql://h/d?socketFactory=x'",
        "jdbc:postgresql://h/d?SOCKETFACTORY =x",
        "jdbc:mysql://h/d?user=%zz&allowLoadLocalIn%66ile=true",
        "jdbc:mysql://h/d?allowLoadLocalIn%2566ile=true",
        "jdbc:snowflake://h/?private_key_f%C4%B1le=x",
        "jdbc:mysql://h/d?user=1%26autoDeserialize%3Dtrue",
        "jdbc:mysql://h/d?allowLoadLocalInfile=false&allowLoadLocalInfile=yes",
        "jdbc:mysql://address=(host=h)(allowLoadLocalInfile=true)/d",
        "jdbc:mysql://[(host=h,allowLoadLocalInfile=true)]/d",
        "jdbc:h2:mem:a;ınıt=x",
        "jdbc:h2:mem:a;I\\NIT=x",
        "jdbc:h2:mem:a;MODE=MySQL\\;CALL 1",
        "jdbc:h2:mem:a;LOCK_TIMEOUT=LENGTH('x')",
        "Data Source=jdbc:h2:mem:a;MODE='MySQL;CALL 1'",
        "Data Source=h;Password='ENCRYPTED_PASSWORD(file:a,file:b)'",
        "jdbc:teradata://h/PASSWORD=encrypted_password(a,b)",
        "Data Source=h;LOGMECH=browser",
        "Data Source=h;DATABASE='a;DELETE FROM t'",
        "Data Source=jdbc:db2://h/d;currentFunctionPath='(VALUES f())'",
        "jdbc:mariadb://h/d?sessionVariables=@a=f()",
        "jdbc:mariadb://h/d?sessionVariables=@a=%28select+1%29",
        "jdbc:mariadb://h/d?sessionVariables=@@global.max_connections=1",
        "Data Source=jdbc:mariadb://h/d;sessionVariables='GLOBAL max_connections=1'",
        "jdbc:mysql://h/d?sessionVariables=a=1&autoDeserialize=true",
        "jdbc:postgresql://h/d?options=-c%20a=1&socketFactory=x",
        "jdbc:postgresql://h/d?sslfactory=org.postgresql.ssl.DefaultJavaSSL.Factory",
        "jdbc:snowflake://h/?authenticator=snow.flake",
        "jdbc:sqlserver://h;authentication=ActiveDirectoryPassword",
        "jdbc:snowflake://h/?authenticator=externalbrowser",
        "jdbc:sqlserver://h;authentication={ActiveDirectoryManagedIdentity}",
        "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(PROGRAM = x)))"
      })
  void disguisesAreSeenThrough(String text) {
    if (text.contains(":h2:")) {
      operator.allowedUrlPrefixes("jdbc:h2:mem:");
    }
    assertRefused(text, "allowed-driver-properties");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:h2:mem:a",
        "jdbc:h2:tcp://h/a",
        "jdbc:h2:TCP://h/a",
        "jdbc:duckdb:",
        "jdbc:duckdb::memory:",
        "jdbc:duckdb://a",
        "jdbc:sqlite::memory:",
        "jdbc:derby:memory:a",
        "jdbc:hsqldb:mem:a",
        "jdbc:unheard-of:mem:a",
        "jdbc:drill:zk=local",
        "jdbc:p6spy:postgresql://h/d",
        "jdbc:log4jdbc:mysql://h/d",
        "jdbc:otel:h2:mem:a",
        "jdbc:aws-wrapper:postgresql://h/d",
        "jdbc:tc:postgresql:15:///d",
        "jdbc:h2:./data/db",
        "JDBC:H2:~/db",
        "jdbc:h2:file:db",
        "jdbc:h2:db",
        "jdbc:h2:zip:a.zip!/db",
        "jdbc:p6spy:h2:db",
        "jdbc:duckdb:data.db",
        "jdbc:duckdb:md:sales",
        "jdbc:sqlite:a.db",
        "jdbc:derby:db",
        "jdbc:hsqldb:db",
        "jdbc:other:/var/db",
        "jdbc:cistern:Data Source=h",
        "jdbc:wrap:jdbc:x://h",
        "jdbc:hive2:///",
        "jdbc:oracle:oci:@x",
        "jdbc:oracle:thin:@ldap://h/x",
        "jdbc:oracle:thin:@config-file://a.json",
        "jdbc:redshift:iam://cluster:region/db",
        "jdbc:snowflake:auto"
      })
  void urlsThatUseThisMachineNeedAPrefixThatNamesThem(String url) {
    assertRefused(url, "Data Source", "allowed-url-prefixes");
    operator.allowedUrlPrefixes("jdbc:");
    assertRefused(url, "Data Source", "local files");
    operator.allowedUrlPrefixes(url).allowedDriverProperties("zk", "Data Source");
    assertThat(admit(url).url()).isEqualTo(url);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://files.example.com:5432/classes?sslmode=require&ApplicationName=file-loader&currentSchema=init&options=-c%20search_path=a",
        "jdbc:mariadb:sequential://a,b/db?allowLocalInfile=false&useServerPrepStmts=true",
        "jdbc:mysql://(host=h,port=1)/db?useSSL=true&serverTimezone=UTC&allowPublicKeyRetrieval=true",
        "jdbc:sqlserver://h:1433;databaseName=a;encrypt=true;trustServerCertificate=true;integratedSecurity=false;authentication=SqlPassword",
        "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(PROTOCOL=tcp)(HOST=h)(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=s)))",
        "jdbc:teradata://h/DATABASE=a,TMODE=ANSI,LOGMECH=LDAP,DBS_PORT=1025,SSLMODE=REQUIRE",
        "jdbc:snowflake://a.snowflakecomputing.com/?warehouse=w&authenticator=snowflake_jwt&private_key_base64=MIIE/aFile==",
        "jdbc:databricks://h:443/default;httpPath=/sql/1.0/warehouses/a;AuthMech=3;UID=token;PWD=x",
        "jdbc:trino://h:443/hive?SSL=true&path=a.b",
        "jdbc:trino://h:443/hive?roles=hive:a;lake:b&encoding=json&validateConnection=true&extraCredentials=a:b&traceToken=t",
        "jdbc:teradata://h/MAX_MESSAGE_BODY=2097000,SSLCIPHER=TLS_AES_128_GCM_SHA256",
        "jdbc:ch:https://h:8443/db",
        "jdbc:postgresql://h/d?options=-c%20search_path=a,public%20-c%20statement_timeout=90000",
        "jdbc:postgresql://h/d?ssl=true&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory&preparedStatementCacheSizeMiB=5",
        "jdbc:mysql://h/d?autoReconnect=true&useJDBCCompliantTimezoneShift=true&useLocalSessionState=true&nullDatabaseMeansCurrent=true",
        "jdbc:mysql://h/d?sessionVariables=sql_mode='ANSI,NO_ZERO_DATE',wait_timeout=600,@app.id=-7&useSSL=true",
        "jdbc:mariadb://h/d?useBulkStmtsForInserts=false&transactionIsolation=READ-COMMITTED",
        "jdbc:sqlserver://h;uid=ann;encrypt={true};integratedSecurity={false};disableStatementPooling=false",
        "jdbc:db2://h:50000/d:currentSchema=SALES;currentFunctionPath=SYSIBM,SALES;",
        "jdbc:postgresql://hotel:5432/h2",
        "jdbc:postgresql:sales"
      })
  void ordinaryUrlsAreAdmitted(String url) {
    assertThat(admit(url).url()).isEqualTo(url);
  }

  @Test
  void anEmbeddedDatabaseThatTheOperatorNamesTakesOrdinarySettings() {
    String url = "jdbc:h2:mem:a;DB_CLOSE_DELAY=-1;MODE=PostgreSQL;PASSWORD=a'b";
    operator.allowedUrlPrefixes("jdbc:h2:mem:");

    assertThat(admit(url).url()).isEqualTo(url);
  }

  @Test
  void aWrapperIsNoWayRoundTheChecksOfProperties() {
    operator.allowedUrlPrefixes("jdbc:p6spy:", "jdbc:otel:", "jdbc:aws-wrapper:", "jdbc:tc:");

    assertRefused("jdbc:p6spy:postgresql://h/d?socketFactory=x", "socketFactory");
    assertRefused("jdbc:p6spy:postgresql://h/d?socketFacp6spy:tory=x", "repeats");
    assertRefused("jdbc:otel:postgresql://h/d?socketFacotel:tory=x", "repeats");
    assertRefused("jdbc:aws-wrapper:mysql://h/d?wrapperPlugins=iam", "wrapperPlugins");
    assertRefused("jdbc:aws-wrapper:mysql://h/d?wrapperDialect=x", "wrapperDialect");
    assertRefused("jdbc:tc:mysql:8:///d?TC_INITFUNCTION=x", "TC_INITFUNCTION");
    assertThat(admit("jdbc:p6spy:mariadb://h/d").driverProperties())
        .containsEntry("allowLocalInfile", "false");
  }

  @Test
  void theOperatorCanAllowAProperty() {
    operator.set("allowedDriverProperties", "SSLRootCert, sslcert,");

    assertThat(admit("Data Source=jdbc:x://h?sslcert=a;sslrootcert=b").driverProperties())
        .containsEntry("sslrootcert", "b");
    assertRefused("jdbc:x://h?sslkey=a", "sslkey");
  }

  @Test
  void theOperatorCanAllowOneValueOfAProperty() {
    operator.allowedDriverProperties("authentication=ActiveDirectoryPassword");
    String url = "jdbc:sqlserver://h;authentication={activeDirectoryPassword}";

    assertThat(admit(url).url()).isEqualTo(url);
    assertRefused("jdbc:sqlserver://h;authentication=ActiveDirectoryDefault", "authentication");
  }

  @ParameterizedTest
  @CsvSource({
    "password, hunter2",
    "accessToken, hunter2",
    "innocent, hunter2",
    "sslkey, /keys/hunter2",
    "integratedSecurity, true",
    "allowLoadLocalInfile, true",
    "authentication, ActiveDirectoryManagedIdentity"
  })
  void theOperatorsSecretsAndIdentityGoOnlyToHostsThatItHasListed(String name, String value) {
    operator.driverProperty(name, value);

    assertThatThrownBy(() -> new PoolRegistry(operator.build()))
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageContainingAll("driver-properties." + name, "allowed-url-prefixes")
        .hasMessageNotContaining("hunter2");
    operator.allowedUrlPrefixes("jdbc:x://db");
    assertThat(admit("jdbc:x://db/a").driverProperties()).containsEntry(name, value);
  }

  @Test
  void aSecretForOneTenantNeedsAListOfHostsIfItsNameDoesNotTellTheHost() {
    Map<String, String> secret = Map.of("driver-properties.accessToken", "hunter2");
    try (var registry = new PoolRegistry(operator.build())) {
      registry.tenant("ann@db/a").configure(secret);
      RegistrySettings byUser = operator.tenantNames(TenantLogin::user).build();

      assertThatThrownBy(() -> registry.reconfigure(byUser))
          .hasMessageContaining("allowed-url-prefixes");
      registry.tenant("ann@db/a").resetSettings();
      registry.reconfigure(byUser);
      assertThatThrownBy(() -> registry.tenant("ann").configure(secret))
          .hasMessageContaining("allowed-url-prefixes");
    }
  }

  @Test
  void aSessionCannotRedirectMariaDbsDriverAwayFromTheListedHosts() {
    operator.allowedUrlPrefixes("jdbc:mariadb://h");

    assertThat(admit("jdbc:mariadb://h/db").driverProperties())
        .containsEntry("permitRedirect", "false");
  }

  @Test
  void localInfileIsTurnedOffWhereTheDriverHasItOn() {
    assertThat(admit("jdbc:mariadb://h/db").driverProperties())
        .containsEntry("allowLocalInfile", "false");
    operator.allowedDriverProperties("allowLocalInfile");
    assertThat(admit("jdbc:mariadb://h/db").driverProperties()).isEmpty();
  }

  @Test
  void snowflakeTransfersNoLocalFilesUnlessTheOperatorAllowsIt() {
    assertThat(admit("jdbc:snowflake://h").driverProperties())
        .containsEntry("enablePutGet", "false");
    operator.allowedDriverProperties("enablePutGet");
    assertThat(admit("jdbc:snowflake://h").driverProperties()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sslcert", "sslkey"})
  void thisMachinesClientCertificateIsSentOnlyIfTheOperatorNamesIt(String property) {
    operator.allowedUrlPrefixes("jdbc:postgresql://h");
    assertThat(admit("jdbc:postgresql://h/d").driverProperties()).containsEntry("sslcert", "");

    operator.driverProperty(property, "/keys/app");
    assertThat(admit("jdbc:postgresql://h/d").driverProperties())
        .containsEntry(property, "/keys/app")
        .doesNotContainEntry("sslcert", "");
  }

  @Test
  void aRefusalShowsNoPartOfASecret() {
    assertThatThrownBy(() -> admit("jdbc:x://h?password=a%26hunterFile%3D1"))
        .hasMessageContaining("in the URL")
        .hasMessageNotContaining("hunter");
    assertThatThrownBy(() -> admit("jdbc:h2:db;PASSWORD=hunter22"))
        .hasMessageNotContaining("hunter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      jdbc:x://db.example.com   | jdbc:x://DB.example.com:5432/a                     | true
      jdbc:x://db.example.com   | jdbc:x://db.example.com.other.example/a            | false
      jdbc:x://db.example.com   | jdbc:x://db.example.com,other.example/a            | false
      jdbc:x://db.example.com   | jdbc:x://db.example.com:1@other.example/a          | false
      jdbc:oracle:thin:@db      | jdbc:oracle:thin:@db.other.example:1521/a          | false
      jdbc:x://db:5432          | jdbc:x://db:54321/a                                | false
      jdbc:x://db:              | jdbc:x://db:54321/a                                | true
      jdbc:x://db/tenant_       | jdbc:x://db/tenant_7?user=ann                      | true
      jdbc:mysql://db/          | jdbc:mysql://db/a?host=other.example               | false
      jdbc:sqlserver://db       | Data Source=jdbc:sqlserver://db;serverName=other   | false
      jdbc:sqlserver://db       | jdbc:sqlserver://db;instanceName=other             | false
      jdbc:x://                 | jdbc:x://any/a                                     | true
      jdbc:x://                 | Data Source=teradata-host                          | false
      jdbc:teradata://td        | Data Source=td                                     | true
      jdbc:postgresql://db      | jdbc:postgresql://db;,other.example/a              | false
      jdbc:mysql://db           | jdbc:mysql://db;@other.example/a                   | false
      jdbc:sqlserver://db       | jdbc:sqlserver://db:1433;user=ann@corp             | true
      jdbc:hive2://             | jdbc:hive2://                                      | false
      jdbc:hive2://             | jdbc:hive2:///a                                    | false
      jdbc:oracle:              | jdbc:oracle:oci:@a                                 | false
      jdbc:p6spy:               | jdbc:p6spy:postgresql://any/a                      | true
      jdbc:p6spy:               | jdbc:p6spy:h2:mem:a                                | false
      jdbc:p6spy:               | jdbc:p6spy:redshift:iam://a                        | false
      jdbc:p6spy:h2:mem:        | jdbc:p6spy:h2:mem:a                                | true
      jdbc:h2:mem:              | jdbc:h2:MEM:./a                                    | false
      jdbc:h2:/srv/tenants/     | jdbc:h2:/SRV/tenants/a                             | false
      jdbc:h2:/srv/tenants/     | jdbc:h2:/srv/tenants/a                             | true
      jdbc:h2:/srv/tenants/     | jdbc:h2:/srv/tenants/../a                          | false
      jdbc:h2:/srv/tenants/     | jdbc:h2:/srv/tenants/a?/../../b                    | false
      """)
  void aPrefixConfinesTheHostAndTheFolder(String prefix, String text, boolean admitted) {
    operator.allowedUrlPrefixes("jdbc:unrelated:", prefix);

    if (admitted) {
      assertThat(admit(text).url()).startsWithIgnoringCase(prefix);
    } else {
      assertRefused(text, "allowed-url-prefixes");
    }
  }

  @Test
  void aStringMayLowerTheOperatorsLimitsButNotRaiseThem() {
    assertThat(admit("Data Source=h;Max Pool Size=200;Connection Pooling Timeout=-1").maxSize())
        .isEqualTo(200);
    operator
        .maxSize(5)
        .minSize(0)
        .idleTimeout(Duration.ofSeconds(30))
        .pooling(false)
        .driverProperty("sslmode", "verify-full");

    assertThat(admit("Data Source=h").maxSize()).isEqualTo(5);
    assertThat(admit("Data Source=h;Max Pool Size=2;Connection Pooling Timeout=30").maxSize())
        .isEqualTo(2);
    assertRefused("Data Source=h;Max Pool Size=6", "Max Pool Size", "max-size, which is 5");
    assertRefused("Data Source=h;Min Pool Size=1", "Min Pool Size", "min-size");
    assertRefused(
        "Data Source=h;Connection Pooling Timeout=-1", "Connection Pooling Timeout", "30s");
    assertRefused("Data Source=h;Connection Pooling=true", "Connection Pooling");
    assertRefused("jdbc:x://h?SSLMODE=disable", "set by the operator");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a=", "=", "%25", "?a", ";pwd=", "(", "/", ":", "@", "&pwd='", "a", " ", "; "})
  void aUrlOfTheGreatestLengthIsJudgedWithoutOverflow(String piece) {
    for (String start : new String[] {"jdbc:x:", "jdbc:h2:mem:a;", "jdbc:oracle:thin:"}) {
      operator.allowedUrlPrefixes(start);
      String url = start + piece.repeat(65_000 / piece.length()) + "&socketFactory=x";

      assertThatThrownBy(() -> admit(url)).isInstanceOf(InvalidSettingException.class);
    }
  }
}
