package dev.cistern.internal.dialects.redshift;

import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.dialects.BulkPath;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.dialects.postgres.PostgresDialect;
import dev.cistern.internal.url.JdbcUrl;
import java.util.Locale;
import java.util.Map;

/**
 * Amazon Redshift, provisioned or Serverless. RESET ALL keeps temporary tables, so it has no reset.
 */
public final class RedshiftDialect extends BuiltInDialect {

  public RedshiftDialect() {
    super(
        "Redshift",
        "com.amazon.redshift.Driver",
        PostgresDialect.ERRORS,
        PostgresDialect.SCANNER,
        new RedshiftBanding(),
        FetchStyle.CURSOR);
  }

  @Override
  public boolean isMetered(String url) {
    JdbcUrl parsed = JdbcUrl.parse(url);
    return parsed.address().toLowerCase(Locale.ROOT).contains("redshift-serverless")
        || parsed.says("isServerless", "true");
  }

  @Override
  public boolean staysAwakeWhileConnected(String url) {
    return false;
  }

  /** {@code setSchema} replaces the whole search path. */
  @Override
  public boolean restoresSchema() {
    return false;
  }

  /** With its ring buffer the driver reads ahead by up to 1 GB, whatever the fetch size. */
  @Override
  public Map<String, String> fetchProperties(long blockSize) {
    return Map.of("enableFetchRingBuffer", "false");
  }

  @Override
  public BulkPath bulkPath() {
    return new RedshiftBulkPath();
  }
}
