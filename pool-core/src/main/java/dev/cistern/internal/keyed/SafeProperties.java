package dev.cistern.internal.keyed;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The driver properties that any tenant may set. None of them makes a driver load code, touch a
 * local file, run the tenant's SQL or log in as this machine. An entry {@code name=values} allows
 * those {@link SafeValues} alone.
 */
record SafeProperties(Map<String, SafeValues> valuesByName) {
  private static final Pattern NOT_LETTER_OR_DIGIT = Pattern.compile("[^a-z0-9]");

  private static final SafeProperties OF_UNKNOWN_DRIVER = read("");

  private static final SafeProperties POSTGRESQL =
      read(
          """
          ApplicationName currentSchema options=<settings> ssl sslmode sslNegotiation sslResponseTimeout
          channelBinding gssEncMode=disable connectTimeout loginTimeout socketTimeout
          cancelSignalTimeout tcpKeepAlive tcpNoDelay targetServerType loadBalanceHosts
          hostRecheckSeconds prepareThreshold preparedStatementCacheQueries preferQueryMode
          defaultRowFetchSize adaptiveFetch maxResultBuffer reWriteBatchedInserts binaryTransfer
          stringtype readOnly readOnlyMode autosave cleanupSavepoints assumeMinServerVersion
          escapeSyntaxCallMode quoteReturningIdentifiers logServerErrorDetail unknownLength
          hideUnprivilegedObjects disableColumnSanitiser preparedStatementCacheSizeMiB queryTimeout
          adaptiveFetchMinimum adaptiveFetchMaximum binaryTransferEnable binaryTransferDisable
          databaseMetadataCacheFields databaseMetadataCacheFieldsMiB reWriteBatchedInsertsSize
          convertBooleanToNumeric protocolVersion requireAuth
          sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory|org.postgresql.ssl.NonValidatingFactory
          """);

  private static final SafeProperties REDSHIFT =
      read(
          """
          UID PWD ApplicationName currentSchema ssl sslmode connectTimeout loginTimeout
          socketTimeout tcpKeepAlive defaultRowFetchSize reWriteBatchedInserts readOnly
          queryGroup stringtype databaseMetadataCurrentDbOnly reWriteBatchedInsertsSize compression
          prepareThreshold preferQueryMode readOnlyMode autosave enableMultiSqlSupport
          """);

  /** One list for both, since MariaDB's driver also takes MySQL's URLs. */
  private static final SafeProperties MYSQL =
      read(
          """
          address host port type protocol=tcp password1 password2 password3 sslMode useSSL
          requireSSL verifyServerCertificate trustServerCertificate enabledTLSProtocols tlsVersions
          allowPublicKeyRetrieval connectTimeout socketTimeout tcpKeepAlive tcpNoDelay useUnicode
          characterEncoding characterSetResults connectionCollation serverTimezone timezone
          connectionTimeZone forceConnectionTimeZoneToSession preserveInstants useLegacyDatetimeCode
          zeroDateTimeBehavior tinyInt1isBit yearIsDateType useAffectedRows allowMultiQueries
          rewriteBatchedStatements useBulkStmts useServerPrepStmts cachePrepStmts prepStmtCacheSize
          prepStmtCacheSqlLimit useCursorFetch defaultFetchSize useCompression
          connectionAttributes databaseTerm nullCatalogMeansCurrent useInformationSchema
          permitMysqlScheme allowLocalInfile=false allowLoadLocalInfile=false
          allowUrlInLocalInfile=false autoDeserialize=false pool=false permitRedirect=false
          sessionVariables=<assignments> autoReconnect maxReconnects failOverReadOnly retriesAllDown
          useJDBCCompliantTimezoneShift useLocalSessionState useLocalTransactionState
          elideSetAutoCommits maintainTimeStats cacheResultSetMetadata cacheServerConfiguration
          cacheCallableStmts nullDatabaseMeansCurrent jdbcCompliantTruncation sendFractionalSeconds
          transformedBitIsBoolean useOldAliasMetadataBehavior noAccessToProcedureBodies
          netTimeoutForStreamingResults useBulkStmtsForInserts useCatalogTerm useMysqlMetadata
          transactionIsolation enabledSslProtocolSuites tcpKeepIdle tcpKeepCount tcpKeepInterval
          """);

  private static final SafeProperties SQL_SERVER =
      read(
          """
          userName serverName instanceName portNumber port databaseName database applicationName
          applicationIntent workstationID encrypt trustServerCertificate hostNameInCertificate
          multiSubnetFailover loginTimeout socketTimeout queryTimeout lockTimeout cancelQueryTimeout
          connectRetryCount connectRetryInterval packetSize responseBuffering selectMethod
          sendStringParametersAsUnicode sendTimeAsDatetime useBulkCopyForBatchInsert prepareMethod
          accessToken integratedSecurity=false
          authentication=SqlPassword|NotSpecified uid app sslProtocol disableStatementPooling
          statementPoolingCacheSize datetimeParameterType lastUpdateCount xopenStates
          iPAddressPreference TransparentNetworkIPResolution maxResultBuffer
          """);

  private static final SafeProperties ORACLE =
      read(
          """
          DESCRIPTION DESCRIPTION_LIST ADDRESS ADDRESS_LIST PROTOCOL=tcp|tcps HOST PORT CONNECT_DATA
          SERVICE_NAME SID SERVER INSTANCE_NAME SECURITY SSL_SERVER_DN_MATCH RETRY_COUNT RETRY_DELAY
          CONNECT_TIMEOUT TRANSPORT_CONNECT_TIMEOUT EXPIRE_TIME LOAD_BALANCE FAILOVER
          oracle.net.CONNECT_TIMEOUT oracle.net.keepAlive oracle.jdbc.ReadTimeout defaultRowPrefetch
          oracle.jdbc.timezoneAsRegion oracle.jdbc.implicitStatementCacheSize v$session.program
          """);

  private static final SafeProperties DB2 =
      read(
          """
          currentSchema=<words> currentFunctionPath=<words> clientProgramName sslConnection loginTimeout
          blockingReadConnectionTimeout commandTimeout queryDataSize readOnly progressiveStreaming
          retrieveMessagesFromServerOnGetMessage securityMechanism=3|7|9|13
          connectionTimeout sslVersion encryptionAlgorithm fullyMaterializeLobData
          useJDBC4ColumnNameAndLabelSemantics
          """);

  private static final SafeProperties TERADATA =
      read(
          """
          ACCOUNT DATABASE=<words> DBS_PORT HTTPS_PORT CHARSET TMODE TYPE ENCRYPTDATA SSLMODE SSLPROTOCOL
          COP COPLAST CONNECT_FAILURE_TTL COLUMN_NAME FINALIZE_AUTO_CLOSE LOB_SUPPORT MAYBENULL
          SIP_SUPPORT TCP LOGMECH=TD2|LDAP|JWT LOGDATA SSLCIPHER MAX_MESSAGE_BODY
          """);

  private static final SafeProperties SNOWFLAKE =
      read(
          """
          account db database schema warehouse role application ssl token passcode
          private_key_base64 private_key_pwd loginTimeout networkTimeout queryTimeout query_tag
          timezone client_session_keep_alive statement_timeout_in_seconds jdbc_query_result_format
          authenticator=snowflake|snowflake_jwt|oauth|programmatic_access_token
          passcodeInPassword allowUnderscoresInHost validateDefaultParameters retryTimeout
          jdbc_treat_decimal_as_int client_metadata_request_use_connection_ctx enablePutGet=false
          """);

  private static final SafeProperties DATABRICKS =
      read(
          """
          UID PWD httpPath transportMode ssl ConnCatalog ConnSchema UserAgentEntry UseNativeQuery
          EnableArrow RowsFetchedPerBlock SocketTimeout AuthMech=3|11 Auth_Flow=0|1 Auth_AccessToken
          OAuth2ClientId OAuth2Secret ApplicationName UseThriftClient EnableTelemetry IgnoreTransactions
          """);

  private static final SafeProperties TRINO =
      read(
          """
          SSL SSLVerification accessToken source applicationNamePrefix clientInfo clientTags roles
          sessionProperties path timezone explicitPrepare disableCompression traceToken encoding
          extraCredentials hostnameInCertificate validateConnection disallowLocalRedirect=true
          assumeLiteralUnderscoreInMetadataCallsForNonConformingClients
          """);

  private static final SafeProperties CLICKHOUSE =
      read(
          """
          database ssl sslmode compress decompress client_name connect_timeout connection_timeout
          socket_timeout max_execution_time max_result_rows use_server_time_zone use_time_zone
          socket_keepalive jdbc_ignore_unsupported_values access_token bearer_token
          """);

  private static final SafeProperties HIVE =
      read("ssl transportMode httpPath auth=noSasl fetchSize socketTimeout");

  private static final SafeProperties H2 =
      read(
          """
          MODE SCHEMA DB_CLOSE_DELAY DB_CLOSE_ON_EXIT DATABASE_TO_LOWER DATABASE_TO_UPPER IFEXISTS
          CASE_INSENSITIVE_IDENTIFIERS DEFAULT_NULL_ORDERING NON_KEYWORDS IGNORECASE LOCK_TIMEOUT
          QUERY_TIMEOUT
          """,
          SafeValues.WORDS);

  private static final SafeProperties DUCKDB =
      read("duckdb.read_only access_mode jdbc_stream_results");

  private static final List<SafeProperties> OF_SERVERS =
      List.of(
          POSTGRESQL,
          REDSHIFT,
          MYSQL,
          SQL_SERVER,
          ORACLE,
          DB2,
          TERADATA,
          SNOWFLAKE,
          DATABRICKS,
          TRINO,
          CLICKHOUSE,
          HIVE);

  /** Whether the list of any server's driver has this property and value. */
  static boolean isSafeForSomeDriver(String name, String value) {
    return OF_SERVERS.stream()
        .flatMap(driver -> Stream.ofNullable(driver.valuesOf(name)))
        .anyMatch(values -> values.accepts().test(value));
  }

  /** Returns the list for a URL's scheme. A driver that is not known takes the login alone. */
  static SafeProperties of(String scheme) {
    return switch (scheme) {
      case "postgresql" -> POSTGRESQL;
      case "redshift" -> REDSHIFT;
      case "mysql", "mysql+srv", "mariadb" -> MYSQL;
      case "sqlserver" -> SQL_SERVER;
      case "oracle" -> ORACLE;
      case "db2" -> DB2;
      case "teradata" -> TERADATA;
      case "snowflake" -> SNOWFLAKE;
      case "databricks" -> DATABRICKS;
      case "trino" -> TRINO;
      case "clickhouse", "ch" -> CLICKHOUSE;
      case "hive2" -> HIVE;
      case "h2" -> H2;
      case "duckdb" -> DUCKDB;
      default -> OF_UNKNOWN_DRIVER;
    };
  }

  /** Returns null if the property is not listed. */
  @Nullable SafeValues valuesOf(String name) {
    return valuesByName.get(fold(name));
  }

  /**
   * Keeps a name's letters and digits, in lower case. It goes by way of upper case, as some drivers
   * do, in which a dotless i becomes a plain one.
   */
  static String fold(String name) {
    return NOT_LETTER_OR_DIGIT
        .matcher(name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT))
        .replaceAll("");
  }

  private static SafeProperties read(String entries) {
    return read(entries, SafeValues.ANY);
  }

  private static SafeProperties read(String entries, SafeValues byDefault) {
    return new SafeProperties(
        Stream.of(("user=<any> password=<any> " + entries).split("\\s+"))
            .map(entry -> entry.split("=", 2))
            .collect(
                toUnmodifiableMap(
                    entry -> fold(entry[0]),
                    entry -> entry.length == 1 ? byDefault : SafeValues.read(entry[1]))));
  }
}
