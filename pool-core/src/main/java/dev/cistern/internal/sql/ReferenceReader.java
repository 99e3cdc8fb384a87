package dev.cistern.internal.sql;

import dev.cistern.internal.sql.Reference.Kind;
import dev.cistern.internal.sql.References.Trait;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the names of relations and routines in a text, in one pass.
 *
 * <p>It is no parser. Where it is unsure it takes a word for a name, which costs one look-up. But
 * it leaves out aliases and common table expressions, since generated SQL never repeats those.
 */
final class ReferenceReader {
  private static final int DEEPEST = 200;

  /** These are keywords even where a relation is expected. */
  private static final Set<String> NO_RELATION =
      words("select with values table into from join on set");

  /** These may stand before a relation, or be one. */
  private static final Set<String> MODIFIERS =
      words(
          "only lateral ignore low_priority high_priority delayed materialized view concurrently oj");

  /** A parenthesis after these begins no call. */
  private static final Set<String> NO_FUNCTION =
      words(
          "and or not in exists any all some as when then else case distinct array row cast"
              + " char varchar numeric decimal timestamp check coalesce nullif");

  /** In DDL, a name after these is being defined. */
  private static final Set<String> BEFORE_DEFINED =
      words("primary foreign table exists references index key unique view function procedure");

  /** In the arguments of these, {@code FROM} stands before a value. */
  private static final Set<String> TAKE_FROM = words("extract substring substr trim overlay");

  private static final Set<String> DML = words("insert update delete merge");

  /** In these phrases, {@code UPDATE} and {@code DELETE} begin no statement. */
  private static final Set<String> BEFORE_CLAUSE = words("for key on");

  private enum Expected {
    NOTHING,
    RELATION,
    TARGET,
    PROCEDURE,
    ARGUMENTS_AND_ALIAS,
    ALIAS
  }

  /** What is known between one pair of parentheses. */
  private static final class Level {
    Expected next = Expected.NOTHING;
    boolean listsRelations;
    boolean hasJoin;
    boolean listsValues;
    boolean listsCtes;
    boolean isRecursive;
    @Nullable String unfinishedCte;
    final Set<String> ctes = new HashSet<>();
  }

  private final NameCursor cursor;
  private final Set<Reference> names;
  private final Set<Trait> traits;
  private final Deque<Level> outer = new ArrayDeque<>();
  private Level level = new Level();
  private String previous = ";";
  private boolean inQuery;
  private boolean inDdl;
  private boolean inTruncate;

  /** Adds what it finds to the two sets. */
  ReferenceReader(NameCursor cursor, Set<Reference> names, Set<Trait> traits) {
    this.cursor = cursor;
    this.names = names;
    this.traits = traits;
  }

  void read() {
    while (cursor.next()) {
      if (outer.size() > DEEPEST || cursor.opensEscapedName()) {
        traits.add(Trait.INCOMPLETE);
        return;
      }
      Expected expected = level.next;
      level.next = Expected.NOTHING;
      String name = cursor.name();
      previous = name == null ? readSign(cursor.first(), expected) : readName(name, expected);
    }
  }

  /** Returns what the next token must know of this one. */
  private String readName(String name, Expected expected) {
    String word = previous.equals("@") ? "" : cursor.keyword();
    inQuery |= word.equals("select") || word.equals("values");
    if (expected == Expected.PROCEDURE && !NO_RELATION.contains(word)) {
      add(Kind.PROCEDURE, name);
    } else if (isRelation(expected, word)) {
      readRelation(name, word, expected);
    } else if (!readKeyword(word, expected) && !readCte(name) && isCall(word, expected)) {
      add(Kind.FUNCTION, name);
    }
    return word.equals("distinct") && (previous.equals("is") || previous.equals("not"))
        ? "is distinct"
        : word;
  }

  private boolean isRelation(Expected expected, String word) {
    return (expected == Expected.RELATION || expected == Expected.TARGET)
        && !NO_RELATION.contains(word)
        && !(previous.equals("(") && DML.contains(word));
  }

  private void readRelation(String name, String word, Expected expected) {
    if (MODIFIERS.contains(word)) {
      add(Kind.RELATION, name);
      level.next = expected;
    } else if (expected == Expected.TARGET) {
      add(Kind.RELATION, name);
    } else if (cursor.precedes('(')) {
      add(Kind.FUNCTION, name);
      level.next = Expected.ARGUMENTS_AND_ALIAS;
    } else {
      if (cursor.schema() != null || !isCte(name)) {
        add(Kind.RELATION, name);
      }
      level.next = Expected.ALIAS;
    }
  }

  private boolean isCall(String word, Expected expected) {
    boolean isAliasOrType =
        expected == Expected.ALIAS || previous.equals("as") || previous.equals("::");
    boolean isDefined =
        inDdl
            && (BEFORE_DEFINED.contains(previous)
                || (previous.equals("on") && outer.isEmpty() && !level.hasJoin));
    return cursor.precedes('(') && !isAliasOrType && !isDefined && !NO_FUNCTION.contains(word);
  }

  /** Returns false if the word may be a name. */
  private boolean readKeyword(String word, Expected expected) {
    switch (word) {
      case "from" -> {
        if (!level.listsValues && !previous.equals("is distinct")) {
          beginList(previous.equals("delete") ? Expected.TARGET : Expected.RELATION);
        }
      }
      case "join", "straight_join" -> {
        if (!previous.equals("select")) {
          level.hasJoin = true;
          beginList(Expected.RELATION);
        }
      }
      case "using" -> {
        if (level.listsRelations && !(level.hasJoin && cursor.precedes('('))) {
          beginList(Expected.RELATION);
        }
      }
      case "table" -> {
        if (inDdl ? previous.equals("as") || previous.equals("(") : !previous.equals("lock")) {
          level.next = expected == Expected.TARGET ? expected : Expected.RELATION;
        }
      }
      case "into" -> {
        level.next = expected == Expected.TARGET ? expected : Expected.NOTHING;
        level.listsRelations &= expected == Expected.TARGET;
      }
      case "select" -> {
        level.listsValues = false;
        endCtes();
        level.listsRelations = false;
      }
      case "where", "values", "set", "having", "returning", "group", "order" ->
          level.listsRelations &= previous.equals("for");
      case "on" -> {}
      case "with" -> level.listsCtes = true;
      case "recursive" -> level.isRecursive = true;
      default -> {
        return readCommand(word);
      }
    }
    return true;
  }

  private boolean readCommand(String word) {
    switch (word) {
      case "update", "delete" -> {
        if (BEFORE_CLAUSE.contains(previous)) {
          level.listsRelations = false;
          return true;
        }
        beginWrite(word.equals("update") ? Expected.TARGET : Expected.NOTHING, true);
      }
      case "insert", "replace", "copy", "refresh", "merge", "truncate" -> {
        if (cursor.precedes('(') || (word.equals("replace") && previous.equals("or"))) {
          return false;
        }
        beginWrite(Expected.TARGET, word.equals("merge") || word.equals("truncate"));
        inTruncate |= word.equals("truncate");
      }
      case "share" -> level.listsRelations &= !BEFORE_CLAUSE.contains(previous);
      case "call" -> level.next = Expected.PROCEDURE;
      case "create", "alter", "drop", "grant", "revoke", "comment" -> {
        if (word.equals("comment") && !previous.equals(";")) {
          return false;
        }
        inDdl = true;
        traits.add(Trait.HAS_DDL);
      }
      case "cascade" -> {
        if (inTruncate) {
          traits.add(Trait.INCOMPLETE); // It follows every foreign key, whatever its action.
        }
      }
      default -> {
        return false;
      }
    }
    return !cursor.precedes('(') || word.equals("update");
  }

  private void beginList(Expected first) {
    level.next = first;
    level.listsRelations = true;
  }

  private void beginWrite(Expected target, boolean ofSeveral) {
    traits.add(Trait.WRITES);
    endCtes();
    level.next = target;
    level.listsRelations |= ofSeveral;
  }

  /** Reads the name and the columns in {@code WITH name (columns) AS}. */
  private boolean readCte(String name) {
    if (!level.listsCtes
        || !(previous.equals("with") || previous.equals("recursive") || previous.equals(","))) {
      return false;
    }
    if (!cursor.skipColumnsBeforeAs()) {
      level.listsCtes = false;
      return false;
    }
    level.unfinishedCte = name;
    if (level.isRecursive) {
      finishCte();
    }
    return true;
  }

  /** Inside its own query, the name of an expression that is not recursive is still a table's. */
  private void finishCte() {
    if (level.unfinishedCte != null) {
      level.ctes.add(level.unfinishedCte);
      level.unfinishedCte = null;
    }
  }

  private void endCtes() {
    level.unfinishedCte = null;
    level.listsCtes = false;
  }

  private boolean isCte(String name) {
    return level.ctes.contains(name) || outer.stream().anyMatch(each -> each.ctes.contains(name));
  }

  private String readSign(char sign, Expected expected) {
    if (inQuery && sign != ',' && sign != ';' && sign != '?' && !Lexer.isDigit(sign)) {
      traits.add(Trait.HAS_EXPRESSIONS);
    }
    switch (sign) {
      case '(' -> {
        enter(expected);
        return "(";
      }
      case ')' -> {
        level = outer.isEmpty() ? level : outer.pop();
        finishCte();
      }
      case ',' -> {
        level.next = level.listsRelations ? Expected.RELATION : Expected.NOTHING;
        if (traits.contains(Trait.HAS_EXPRESSIONS)) {
          cursor.skipValues(); // They can show nothing more.
        }
        return ",";
      }
      case ';' -> {
        outer.clear();
        level = new Level();
        inDdl = inTruncate = false;
        return ";";
      }
      case '{', '.' -> level.next = expected == Expected.ALIAS ? Expected.NOTHING : expected;
      case '@' -> {
        return "@";
      }
      case ':' -> {
        return previous.equals(":") ? "::" : ":";
      }
      default -> {}
    }
    return "";
  }

  private void enter(Expected expected) {
    boolean holdsRelations = expected == Expected.RELATION || expected == Expected.TARGET;
    if (holdsRelations || expected == Expected.ARGUMENTS_AND_ALIAS) {
      level.next = Expected.ALIAS;
    }
    outer.push(level);
    level = new Level();
    level.listsValues = TAKE_FROM.contains(previous);
    if (holdsRelations) {
      beginList(expected);
    }
  }

  private void add(Kind kind, String name) {
    traits.add(Trait.HAS_EXPRESSIONS);
    names.add(new Reference(kind, cursor.schema(), name));
  }

  private static Set<String> words(String list) {
    return Set.of(list.split(" ", -1));
  }
}
