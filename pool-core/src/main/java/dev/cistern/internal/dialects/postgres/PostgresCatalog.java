package dev.cistern.internal.dialects.postgres;

import static java.util.stream.Collectors.joining;

import dev.cistern.internal.catalog.Definition;
import dev.cistern.internal.catalog.Name;
import dev.cistern.internal.catalog.Name.Use;
import dev.cistern.internal.dialects.CatalogQueries;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.sql.Reference;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Looks names up in PostgreSQL's catalog, through its indexes. Any user may. Objects from 16384 on
 * are not built in.
 *
 * <p>Views and expressions are read as the server stores them, as trees in which functions and
 * relations are numbers: turning one back into SQL would wait for any lock on its tables. Where the
 * catalog has a number and no tree, the queries make a scrap of one.
 */
final class PostgresCatalog extends CatalogQueries {
  private static final long MOST_BYTES = 4_000_000;

  /** More than a row takes apart from its body. */
  private static final int ROW_BYTES = 40;

  private static final Pattern IN_PATH = Pattern.compile("\"(?:[^\"]|\"\")*+\"|[^,\\s]+");
  private static final Pattern CAPITALS = Pattern.compile("[A-Z]+");

  /**
   * The cast to {@code name} cuts a long one short, as the parser does. Subqueries and {@code
   * unnest} hide the number of rows from the planner, which would else scan whole catalogs, or
   * compile the query.
   */
  private static final String WANTED =
      """
      WITH RECURSIVE wanted AS (
        SELECT id, use, name, schema = '' AS anywhere, coalesce(n, 0) AS low, coalesce(n, 4294967295) AS high
        FROM unnest((SELECT ARRAY[%s]), (SELECT ARRAY[%s]), (SELECT ARRAY[%s]::name[]), (SELECT ARRAY[%s]::name[]))
            w (id, use, schema, name),
          LATERAL (SELECT (SELECT oid FROM pg_namespace WHERE nspname = schema) OFFSET 0) s (n)
        WHERE schema = '' OR n IS NOT NULL)""";

  /** A table stands for its partitions too. */
  private static final String RELATIONS =
      """
      , relations AS (
        SELECT id, anywhere, use = 'WRITE' AS writes, c.* FROM wanted, LATERAL (
          SELECT oid AS relation, relkind, relhassubclass, relhasrules, relhastriggers, relrowsecurity
          FROM pg_class WHERE relname = name AND relnamespace BETWEEN low AND high
            AND relpersistence <> 't' OFFSET 0) c
        WHERE use IN ('READ', 'WRITE')
        UNION ALL SELECT id, anywhere, writes, c.* FROM relations r, LATERAL (
          SELECT oid, relkind, relhassubclass, relhasrules, relhastriggers, relrowsecurity
          FROM pg_class WHERE oid = ANY (ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = relation))
          OFFSET 0) c
        WHERE r.relhassubclass AND r.relation >= 16384)""";

  private static final String OF_RELATIONS =
      """
      SELECT id, anywhere, kind, NULL, '', tree, stamp FROM relations, LATERAL (
        SELECT CASE relkind WHEN 'f' THEN 'WRITER' ELSE 'CODE' END, NULL::text, relation::text
        UNION ALL SELECT 'CODE', concat(ev_action, ev_qual), concat(oid, xmin) FROM pg_rewrite
          WHERE relhasrules AND relation >= 16384 AND ev_class = relation
            AND (writes OR (relkind = 'v' AND ev_type = '1'))
        UNION ALL SELECT 'CODE', concat(polqual, polwithcheck), concat(oid, xmin) FROM pg_policy
          WHERE relrowsecurity AND polrelid = relation
        %s) p (kind, tree, stamp)""";

  /** The listed functions are those by which a foreign key cascades, or sets null or a default. */
  private static final String OF_WRITES =
      """
      UNION ALL SELECT 'CODE', adbin::text, concat(oid, xmin) FROM pg_attrdef
        WHERE writes AND adrelid = relation
      UNION ALL SELECT 'CODE', conbin::text, concat(oid, xmin) FROM pg_constraint
        WHERE writes AND conrelid = relation AND contype = 'c'
      UNION ALL SELECT 'CODE', CASE WHEN tgfoid >= 16384 THEN concat(':funcid ', tgfoid, ' ', tgqual)
          ELSE ':commandType 2 :relid ' || tgconstrrelid END, concat(oid, xmin) FROM pg_trigger
        WHERE writes AND relhastriggers AND tgrelid = relation
          AND (tgfoid >= 16384 OR tgfoid IN (1646, 1647, 1650, 1651, 1652, 1653))
      UNION ALL SELECT 'CODE', (SELECT typdefaultbin::text FROM pg_type WHERE oid = refobjid),
          (SELECT concat(oid, xmin) FROM pg_type WHERE oid = refobjid) FROM pg_depend
        WHERE writes AND classid = 'pg_class'::regclass AND objid = relation
          AND refclassid::int8 = 'pg_type'::regclass::int8""";

  /**
   * Compiled functions cannot be read. One that is not volatile has promised to change nothing, and
   * the extensions named here are known to leave the session alone; tablefunc runs SQL from text.
   */
  private static final String OF_ROUTINES =
      """
      SELECT id, anywhere, p.* FROM wanted, LATERAL (SELECT CASE
          WHEN provolatile <> 'v' THEN 'CODE' WHEN oid >= 16384 THEN 'WRITER'
          WHEN proname IN ('random', 'gen_random_uuid', 'clock_timestamp', 'timeofday', 'pg_sleep',
            'system', 'bernoulli', 'set_config') OR proname LIKE 'pg%advisory_xact%' THEN 'CODE'
          ELSE 'WRITER' END,
        CASE WHEN prosecdef OR proconfig IS NOT NULL THEN '*' END,
        CASE WHEN oid < 16384 THEN '' ELSE (SELECT CASE
            WHEN lanname IN ('sql', 'plpgsql') THEN prosrc
            WHEN lanname NOT IN ('c', 'internal') OR extension = 'tablefunc' THEN NULL
            WHEN provolatile <> 'v' OR extension IN ('uuid-ossp', 'pgcrypto', 'pg_uuidv7', 'moddatetime',
              'pg_stat_statements', 'postgis', 'vector', 'timescaledb', 'citus') THEN '' END
          FROM pg_language l, (SELECT (SELECT extname FROM pg_extension WHERE oid = (SELECT refobjid
            FROM pg_depend WHERE (classid, objid, deptype) = (f.tableoid, f.oid, 'e'))) OFFSET 0) e (extension)
          WHERE l.oid = prolang) END,
        CASE WHEN oid >= 16384 THEN concat(proargdefaults,
          CASE prosrc WHEN '' THEN to_jsonb(f) ->> 'prosqlbody' WHEN 'aggregate_dummy' THEN (
            SELECT ':funcid ' || array_to_string(ARRAY[aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn,
              aggminvtransfn, aggmfinalfn]::oid[], ' :funcid ') FROM pg_aggregate WHERE aggfnoid = f.oid) END) END,
        concat(oid, xmin)
        FROM pg_proc f WHERE use = 'CALL' AND proname = name AND pronamespace BETWEEN low AND high) p""";

  /**
   * A function of one row, or of any value, can be called as {@code alias.function}. No SQL can
   * call one that takes {@code internal}, of which an extension for indexes has dozens.
   */
  private static final String OF_EXPRESSIONS =
      """
      SELECT %1$s, true, 'CODE', NULL, '', tree, concat(object, stamp) FROM (
          SELECT tableoid, oid, xmin, ':funcid ' || oprcode::oid FROM pg_operator WHERE oid >= 16384
          UNION ALL SELECT tableoid, oid, xmin, ':funcid ' || castfunc FROM pg_cast WHERE oid >= 16384
          UNION ALL SELECT 'pg_type'::regclass, contypid, xmin, conbin::text FROM pg_constraint
            WHERE contypid >= 16384) unnamed (class, object, stamp, tree)
        WHERE NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (class, object, 'e') OFFSET 0)
      UNION ALL SELECT %1$s, true, 'ROW_FUNCTION', NULL, proname::text, NULL, concat(oid, proname) FROM pg_proc
        WHERE oid >= 16384 AND pronargs > 0 AND pronargs - pronargdefaults <= 1
          AND (SELECT typtype IN ('c', 'p') AND typname <> 'internal' FROM pg_type WHERE oid = proargtypes[0])""";

  private static final String OF_DDL =
      """
      SELECT %s, true, 'CODE', NULL, '', ':funcid ' || evtfoid, concat(oid, xmin) FROM pg_event_trigger""";

  private static final String PARTS = "(%s) parts (id, anywhere, kind, home, body, tree, stamp)";

  /** A result that would be too large is replaced by one row without a body. */
  private static final String DEFINITIONS =
      """
      %s, parts AS (SELECT * FROM %s),
      mentions AS (SELECT DISTINCT id, anywhere, regexp_matches(tree,
        ':(funcid|opfuncid|aggfnoid|winfnoid|relid|commandType|hasForUpdate) ([0-9]+|t)', 'g') m
        FROM (SELECT DISTINCT id, anywhere, tree FROM parts) trees),
      found (id, kind, home, body, version) AS (
        SELECT id, kind, home, body, sum(hashtext(stamp)) FROM parts GROUP BY 1, 2, 3, 4
        UNION ALL SELECT id, 'VIEW', NULL, concat(string_agg(DISTINCT CASE m[1]
            WHEN 'commandType' THEN CASE WHEN m[2] <> '1' THEN 'update' END
            WHEN 'hasForUpdate' THEN 'for share'
            WHEN 'relid' THEN (SELECT concat('table ', CASE WHEN NOT anywhere THEN relnamespace::regnamespace || '.' END,
              '"', replace(relname, '"', '""'), '"') FROM pg_class WHERE oid = m[2]::oid)
            ELSE (SELECT concat(CASE WHEN NOT anywhere THEN pronamespace::regnamespace || '.' END,
              '"', replace(proname, '"', '""'), '"(0)') FROM pg_proc
              WHERE oid = m[2]::oid AND (oid >= 16384 OR provolatile <> 'i')) END, '; ')), 0
          FROM mentions GROUP BY id),
      total AS (SELECT sum(coalesce(octet_length(body), 0) + %s) <= %s AS fits, sum(version) AS versions FROM found)
      SELECT id, kind, home, 0, body, version FROM found, total WHERE fits
      UNION ALL SELECT 0, 'HIDDEN', NULL, 0, NULL, versions FROM total WHERE NOT fits""";

  private final long mostBytes;

  /** Takes the size of a result beyond which the driver closes the connection. */
  PostgresCatalog(long resultLimit) {
    super(PostgresDialect.SCANNER, 2);
    this.mostBytes = Math.min(MOST_BYTES, resultLimit);
  }

  /** It lists the schemas that do not exist yet too. */
  @Override
  public List<String> searchPath(Connection connection) throws SQLException {
    List<@Nullable String> row =
        Sql.rows(connection, "SELECT current_setting('search_path'), current_user").get(0);
    List<String> schemas = new ArrayList<>(List.of("pg_catalog"));
    IN_PATH
        .matcher(String.valueOf(row.get(0)))
        .results()
        .map(match -> spell(match.group()))
        .map(schema -> schema.equals("$user") ? String.valueOf(row.get(1)) : schema)
        .filter(schema -> !schema.isEmpty() && !schemas.contains(schema))
        .forEach(schemas::add);
    return schemas;
  }

  @Override
  public String spell(String part) {
    return Reference.isQuoted(part)
        ? Reference.unquoted(part)
        : CAPITALS.matcher(part).replaceAll(ascii -> ascii.group().toLowerCase(Locale.ROOT));
  }

  @Override
  public boolean has(Use use) {
    return true;
  }

  @Override
  public Map<Name, List<Definition>> definitions(Connection connection, List<Name> names)
      throws SQLException {
    Map<Name, List<Definition>> found = super.definitions(connection, names);
    List<Definition> ofFirst = found.getOrDefault(names.get(0), List.of());
    boolean fits = ofFirst.stream().noneMatch(each -> each.kind() == Definition.Kind.HIDDEN);
    return fits || names.size() == 1
        ? found
        : inHalves(names, half -> definitions(connection, half));
  }

  @Override
  public Map<Name, Long> versions(Connection connection, List<Name> names) throws SQLException {
    return names.size() == 1 || (long) names.size() * ROW_BYTES <= mostBytes
        ? super.versions(connection, names)
        : inHalves(names, half -> versions(connection, half));
  }

  /** A query that fails must not end the borrower's transaction. */
  @Override
  protected List<List<@Nullable String>> rows(Connection connection, String sql)
      throws SQLException {
    if (connection.getAutoCommit()) {
      return super.rows(connection, sql);
    }
    Savepoint before = connection.setSavepoint();
    try {
      return super.rows(connection, sql);
    } catch (SQLException e) {
      if (!connection.isClosed()) {
        connection.rollback(before);
      }
      throw e;
    } finally {
      if (!connection.isClosed()) {
        connection.releaseSavepoint(before);
      }
    }
  }

  private interface Query<T> {
    Map<Name, T> ask(List<Name> names) throws SQLException;
  }

  private static <T> Map<Name, T> inHalves(List<Name> names, Query<T> query) throws SQLException {
    Map<Name, T> found = new HashMap<>(query.ask(names.subList(0, names.size() / 2)));
    found.putAll(query.ask(names.subList(names.size() / 2, names.size())));
    return found;
  }

  @Override
  protected String definitionsSql(List<Name> names) {
    return DEFINITIONS.formatted(wanted(names), parts(names), ROW_BYTES, mostBytes);
  }

  @Override
  protected String versionsSql(List<Name> names) {
    return "%s SELECT id, sum(hashtext(stamp)) FROM %s GROUP BY id"
        .formatted(wanted(names), parts(names));
  }

  private static String wanted(List<Name> names) {
    List<List<String>> rows = new ArrayList<>();
    for (int id = 0; id < names.size(); id++) {
      Name name = names.get(id);
      for (String schema : name.schemas().isEmpty() ? List.of("") : name.schemas()) {
        rows.add(
            List.of(
                String.valueOf(id),
                literal(name.use().name()),
                literal(schema),
                literal(name.text())));
      }
    }
    String wanted =
        WANTED.formatted(column(rows, 0), column(rows, 1), column(rows, 2), column(rows, 3));
    return indexOf(Use.READ, names) >= 0 || indexOf(Use.WRITE, names) >= 0
        ? wanted + RELATIONS
        : wanted;
  }

  private static String column(List<List<String>> rows, int index) {
    return rows.stream().map(row -> row.get(index)).collect(joining(","));
  }

  /** No name holds a NUL, and the driver refuses a text that does. */
  private static String literal(String text) {
    return PostgresBanding.literal(text.replace("\0", ""));
  }

  /** Has only the parts that the names need, since planning takes longer than the probes. */
  private static String parts(List<Name> names) {
    StringJoiner parts = new StringJoiner(" UNION ALL ");
    parts.add("SELECT 0, true, '', '', '', '', '' WHERE false"); // Gives each column its type.
    boolean writes = indexOf(Use.WRITE, names) >= 0;
    if (writes || indexOf(Use.READ, names) >= 0) {
      parts.add(OF_RELATIONS.formatted(writes ? OF_WRITES : ""));
    }
    if (indexOf(Use.CALL, names) >= 0) {
      parts.add(OF_ROUTINES);
    }
    if (indexOf(Use.IMPLICIT, names) >= 0) {
      parts.add(OF_EXPRESSIONS.formatted(indexOf(Use.IMPLICIT, names)));
    }
    if (indexOf(Use.DDL, names) >= 0) {
      parts.add(OF_DDL.formatted(indexOf(Use.DDL, names)));
    }
    return PARTS.formatted(parts);
  }

  private static int indexOf(Use use, List<Name> names) {
    return names.stream().map(Name::use).toList().indexOf(use);
  }
}
