package dev.cistern.internal.catalog;

import dev.cistern.internal.catalog.Code.IfMissing;
import dev.cistern.internal.catalog.Code.Link;
import dev.cistern.internal.catalog.Definition.Kind;
import dev.cistern.internal.catalog.Name.Use;
import dev.cistern.internal.sql.Effects;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.References;
import dev.cistern.internal.sql.References.Trait;
import dev.cistern.internal.sql.SqlFacts;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns statements and definitions into {@link Code}, and decides where to look for each name. */
final class Resolver {
  private static final List<String> ALL_SCHEMAS = List.of();

  /**
   * Further schemas are searched all at once. With a schema for each tenant that is one look-up for
   * each name, and not one for each name and tenant.
   */
  private static final int MOST_SCHEMAS = 8;

  private final CatalogSource source;
  private final List<String> searchPath;
  private final Set<String> schemas = ConcurrentHashMap.newKeySet();
  private volatile RowFunctions rowFunctions = RowFunctions.NONE;

  Resolver(CatalogSource source, List<String> searchPath) {
    this.source = source;
    this.searchPath = searchPath;
  }

  References referencesOf(SqlFacts sql) {
    RowFunctions known = rowFunctions;
    return known.isEmpty() ? sql.references() : known.addTo(sql.references(), sql.names());
  }

  /** Takes the definitions of {@link Name#IMPLICIT}, and returns whether they have other ones. */
  boolean learnRowFunctions(List<Definition> implicit) {
    RowFunctions before = rowFunctions;
    rowFunctions = new RowFunctions(implicit);
    return !before.containsAll(rowFunctions);
  }

  Code ofStatement(References statement, boolean inAnySchema) {
    boolean isUnknown = inAnySchema || statement.has(Trait.CHANGES_SEARCH_PATH);
    List<String> path = isUnknown ? ALL_SCHEMAS : searchPath;
    Set<Link> links = new HashSet<>();
    for (Reference reference : statement.names()) {
      links.add(link(reference, path, statement.has(Trait.WRITES), false));
    }
    linkUnnamed(statement.has(Trait.HAS_EXPRESSIONS), Name.IMPLICIT, links);
    linkUnnamed(statement.has(Trait.HAS_DDL), Name.EVENT_TRIGGERS, links);
    Reach reach = statement.has(Trait.INCOMPLETE) ? Reach.SESSION : Reach.NOTHING;
    return Code.ofStatement(reach, links);
  }

  Code ofName(Name name, List<Definition> definitions) {
    long version = 0;
    Effects effects = Effects.NONE;
    Set<Kind> kinds = new HashSet<>();
    Set<Link> links = new HashSet<>();
    for (Definition definition : definitions) {
      version += definition.version();
      kinds.add(definition.kind());
      if (definition.kind() != Kind.ROW_FUNCTION) {
        effects = effects.and(readBody(name, definition, links));
      }
    }
    return definitions.isEmpty()
        ? Code.MISSING
        : new Code(
            Code.Origin.FOUND,
            version,
            kinds.contains(Kind.WRITER) ? effects.and(Reach.WRITE) : effects,
            kinds.contains(Kind.HIDDEN),
            Set.copyOf(links));
  }

  /** Adds the names that a body uses to the links, and returns what it may do by itself. */
  private Effects readBody(Name name, Definition definition, Set<Link> links) {
    String body = definition.body();
    if (body == null) {
      return Effects.of(Reach.SESSION);
    }
    Effects effects = source.scanner().effectsOfBody(body);
    References references = source.scanner().referencesOfBody(body);
    if (!rowFunctions.isEmpty()) {
      references = rowFunctions.addTo(references, source.scanner().namesInBody(body));
    }
    boolean isView = definition.kind() == Kind.VIEW;
    boolean writes = references.has(Trait.WRITES) || (isView && name.use() == Use.WRITE);
    List<String> path =
        name.schemas().isEmpty() || effects.reach().includes(Reach.SEARCH_PATH)
            ? ALL_SCHEMAS
            : schemasFor(definition.schema());
    for (Reference reference : references.names()) {
      // A view is kept with the names of all that is not built in in quotes.
      boolean mayBeHidden =
          definition.hasOtherDefiner()
              && (isView
                  ? Reference.isQuoted(reference.name())
                  : !Reference.isStandard(reference.name()));
      links.add(link(reference, path, writes, mayBeHidden));
    }
    linkUnnamed(references.has(Trait.HAS_DDL), Name.EVENT_TRIGGERS, links);
    return references.has(Trait.INCOMPLETE) ? effects.and(Reach.SESSION) : effects;
  }

  private void linkUnnamed(boolean isUsed, Name name, Set<Link> links) {
    if (isUsed && source.has(name.use())) {
      links.add(new Link(name, IfMissing.HARMLESS));
    }
  }

  /**
   * Where the path is not known a qualified name is searched everywhere too, since the names in its
   * body may depend on the path.
   */
  private Link link(Reference reference, List<String> path, boolean writes, boolean mayBeHidden) {
    String qualifier = reference.schema();
    List<String> searched =
        qualifier == null || path.isEmpty() ? path : schemasFor(source.spell(qualifier));
    boolean isRelation = reference.kind() == Reference.Kind.RELATION;
    Use use = !isRelation ? Use.CALL : writes ? Use.WRITE : Use.READ;
    Name name = new Name(use, searched, source.spell(reference.name()));
    if (mayBeHidden) {
      return new Link(name, IfMissing.HIDDEN);
    }
    // What is built in has no qualifier, and the server may take an accented letter for a plain
    // one.
    boolean mustExist =
        reference.kind() == Reference.Kind.PROCEDURE
            || (!isRelation && (qualifier != null || name.text().chars().anyMatch(c -> c > 127)));
    return new Link(name, mustExist ? IfMissing.CHANGES_SESSION : IfMissing.HARMLESS);
  }

  private List<String> schemasFor(@Nullable String schema) {
    if (schema == null || searchPath.contains(schema)) {
      return searchPath;
    } else if (schema.equals(Definition.ANY_SCHEMA)) {
      return ALL_SCHEMAS;
    } else if (schemas.size() < MOST_SCHEMAS) {
      schemas.add(schema);
    }
    return schemas.contains(schema) ? List.of(schema) : ALL_SCHEMAS;
  }
}
