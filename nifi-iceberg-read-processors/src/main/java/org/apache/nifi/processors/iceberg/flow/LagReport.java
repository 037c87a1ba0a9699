package org.apache.nifi.processors.iceberg.flow;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.state.CursorBook;
import org.apache.nifi.processors.iceberg.flow.state.StoredCursor;
import org.apache.nifi.processors.iceberg.plan.follow.HistoryWalker;
import org.apache.nifi.processors.iceberg.plan.follow.Lag;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.jspecify.annotations.Nullable;

/** What Verify says of a processor's cursors. */
final class LagReport {
    private static final int MOST_TABLES_SHOWN = 20;

    private final OpenCatalog catalog;
    private final ReadSettings settings;
    private final Resources resources;

    LagReport(OpenCatalog catalog, ReadSettings settings, Resources resources) {
        this.catalog = catalog;
        this.settings = settings;
        this.resources = resources;
    }

    /** Throws what the next run would fail with, if the table does not lead on from the cursor. */
    String of(Table table, @Nullable StoredCursor stored) {
        return stored == null ? "There is no cursor yet" : "The cursor is " + lag(table, stored);
    }

    private Lag lag(Table table, StoredCursor stored) {
        HistoryWalker walker = new HistoryWalker(table, settings, Instant.now(), resources);
        walker.next(stored.cursor());
        return walker.lag(stored.cursor());
    }

    String of(List<TableIdentifier> tables, CursorBook book) {
        List<String> problems = new ArrayList<>();
        Map<TableIdentifier, Lag> lags = new HashMap<>();
        for (TableIdentifier name : tables) {
            try {
                StoredCursor stored = book.text(name.toString()) == null
                        ? null
                        : book.storeOf(name.toString()).load();
                if (stored != null) {
                    lags.put(name, lag(catalog.load(name), stored));
                }
            } catch (RuntimeException failure) {
                problems.add(name + ": " + Failures.explain(failure).getMessage());
            }
        }
        Stream<String> behind = lags.entrySet().stream()
                .filter(table -> table.getValue().commits() > 0)
                .sorted(Comparator.comparingLong(table -> -table.getValue().seconds()))
                .map(table -> table.getKey() + " is " + table.getValue());
        String summary = "Of %d tables, %d are up to date and %d have no cursor yet"
                .formatted(
                        tables.size(),
                        Collections.frequency(lags.values(), Lag.NONE),
                        tables.size() - lags.size() - problems.size());
        String report = Stream.concat(
                        Stream.of(summary),
                        Stream.concat(problems.stream(), behind).limit(MOST_TABLES_SHOWN))
                .collect(Collectors.joining(". "));
        if (!problems.isEmpty()) {
            throw IcebergReadException.configuration(report);
        }
        return report;
    }
}
