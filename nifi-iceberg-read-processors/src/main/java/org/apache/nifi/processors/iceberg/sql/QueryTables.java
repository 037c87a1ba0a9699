package org.apache.nifi.processors.iceberg.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.plan.follow.Start;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.processors.iceberg.sql.context.KnownRows;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.apache.nifi.processors.iceberg.sql.scan.ChangesTable;
import org.apache.nifi.processors.iceberg.sql.scan.DataTable;
import org.apache.nifi.processors.iceberg.sql.scan.MetadataTable;
import org.apache.nifi.processors.iceberg.sql.scan.QueryTable;
import org.jspecify.annotations.Nullable;

/** Finds what the names in a query's FROM clauses stand for in one run. */
final class QueryTables {
    private static final int DEEPEST_VIEW = 20;

    private final QueryContext context;
    private final TableResolver catalog;
    private final TableCalls calls;
    private final Predicate<String> named;
    private final Map<List<String>, QueryTable> tables = new LinkedHashMap<>();
    private final Map<List<String>, StoredView> views = new LinkedHashMap<>();
    private @Nullable String catalogName;

    /** @param named whether the query has a word */
    QueryTables(
            List<List<String>> names, Map<String, SqlCall> tableCalls, Predicate<String> named, QueryContext context) {
        this.context = context;
        this.catalog = context.tables();
        this.named = named;
        this.calls = new TableCalls(tableCalls, context);
        names.forEach(name -> add(name, 0));
    }

    Map<List<String>, QueryTable> tables() {
        return tables;
    }

    Map<List<String>, StoredView> views() {
        return views;
    }

    List<TableShape> shapes() {
        return tables.entrySet().stream()
                .map(table -> table.getValue().shape(table.getKey()))
                .toList();
    }

    private void add(List<String> name, int depth) {
        if (tables.containsKey(name) || views.containsKey(name)) {
            return;
        }
        try {
            tables.put(name, resolve(name));
        } catch (RuntimeException noTable) {
            StoredView view = isAbsence(noTable) && !calls.labels(name) ? findView(name) : null;
            if (view == null) {
                throw noTable;
            }
            if (depth == DEEPEST_VIEW) {
                throw IcebergReadException.configuration(
                        "Views are nested more than " + DEEPEST_VIEW + " deep, or one is made of itself");
            }
            view.explaining(() -> {
                view.tableNames().forEach(table -> add(table, depth + 1));
                return view;
            });
            views.put(name, view);
        }
    }

    private QueryTable resolve(List<String> name) {
        HeldTable held = calls.labels(name) ? calls.listing(name) : catalog.held(name);
        if (held != null) {
            return new QueryTable.Held(held);
        }
        if (!calls.labels(name)) {
            return tableOrItsMetadata(name, UnaryOperator.identity());
        }
        List<String> table = name.subList(1, name.size());
        return calls.isChanges(name)
                ? calls.changes(name, load(table).table())
                : tableOrItsMetadata(table, current -> calls.version(name, current.table()));
    }

    /** Trino writes "t$snapshots" and Spark t.snapshots. A table of the latter name comes first. */
    private QueryTable tableOrItsMetadata(List<String> name, UnaryOperator<PinnedTable> version) {
        String last = name.getLast();
        String suffix = StringUtils.substringAfterLast(last, '$');
        if (last.lastIndexOf('$') > 0 && isMetadata(suffix)) {
            return metadata(
                    version.apply(load(PlanNodes.concat(
                            name.subList(0, name.size() - 1), List.of(StringUtils.substringBeforeLast(last, "$"))))),
                    suffix);
        }
        List<Supplier<QueryTable>> readings =
                new ArrayList<>(List.of(() -> DataTable.of(version.apply(load(name)), named)));
        if (name.size() > 1 && isMetadata(last)) {
            readings.add(() -> metadata(version.apply(load(name.subList(0, name.size() - 1))), last));
        }
        return firstFound(readings);
    }

    private static boolean isMetadata(String suffix) {
        return MetadataTableType.from(suffix) != null || suffix.matches("(?i)changes|properties");
    }

    private QueryTable metadata(PinnedTable table, String suffix) {
        if (suffix.equalsIgnoreCase("properties")) {
            return new QueryTable.Held(new KnownRows(
                    KnownRows.typeOf(List.of(
                            Map.entry("key", Types.StringType.get()), Map.entry("value", Types.StringType.get()))),
                    new TreeMap<>(table.table().properties())
                            .entrySet().stream()
                                    .map(entry -> Arrays.<@Nullable Object>asList(entry.getKey(), entry.getValue()))
                                    .toList()));
        }
        MetadataTableType type = MetadataTableType.from(suffix);
        Snapshot end = table.snapshot();
        return type != null
                ? new MetadataTable(table, type)
                : new ChangesTable(
                        table.table(),
                        new Start.Earliest(),
                        end == null ? new TimeTravel.Current() : new TimeTravel.SnapshotId(end.snapshotId()),
                        context);
    }

    private PinnedTable load(List<String> name) {
        return inAnySpelling(name, catalog::resolve);
    }

    private @Nullable StoredView findView(List<String> name) {
        try {
            return inAnySpelling(name, spelling -> {
                StoredView view = catalog.view(spelling)
                        .map(found -> StoredView.of(name, catalog.namespaceOf(spelling), found))
                        .orElse(null);
                if (view == null) {
                    throw IcebergReadException.configuration("There is no such view");
                }
                return view;
            });
        } catch (RuntimeException failure) {
            if (isAbsence(failure)) {
                return null;
            }
            throw failure;
        }
    }

    /** Most engines store names in lower case. The first of three names may be what the query's own engine calls the catalog. */
    private <T> T inAnySpelling(List<String> name, Function<List<String>, T> lookup) {
        List<String> lowerCase =
                name.stream().map(part -> part.toLowerCase(Locale.ROOT)).toList();
        List<List<String>> spellings = Stream.of(name, lowerCase).distinct().toList();
        Stream<Supplier<Map.Entry<Boolean, T>>> whole =
                spellings.stream().map(spelling -> () -> Map.entry(false, lookup.apply(spelling)));
        Stream<Supplier<Map.Entry<Boolean, T>>> shortened = spellings.stream()
                .filter(spelling -> spelling.size() > 2)
                .map(spelling -> () -> Map.entry(true, lookup.apply(spelling.subList(1, spelling.size()))));
        Map.Entry<Boolean, T> found = firstFound(Stream.concat(whole, shortened).toList());
        if (found.getKey()) {
            if (catalogName != null && !catalogName.equals(lowerCase.getFirst())) {
                throw IcebergReadException.unsupported(
                        "The query names two catalogs, %s and %s, and a processor reads one"
                                .formatted(catalogName, name.getFirst()));
            }
            catalogName = lowerCase.getFirst();
        }
        return found.getValue();
    }

    /** If none is found, it throws the failure of the first. */
    private static <T> T firstFound(List<Supplier<T>> attempts) {
        RuntimeException first = null;
        for (Supplier<T> attempt : attempts) {
            try {
                return attempt.get();
            } catch (RuntimeException failure) {
                if (!isAbsence(failure)) {
                    throw failure;
                }
                first = first == null ? failure : first;
            }
        }
        throw Objects.requireNonNull(first);
    }

    private static boolean isAbsence(RuntimeException failure) {
        return Failures.explain(failure).kind() == ErrorKind.CONFIGURATION;
    }
}
