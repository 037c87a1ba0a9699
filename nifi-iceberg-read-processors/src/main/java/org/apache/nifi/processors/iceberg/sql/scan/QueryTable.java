package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;
import org.jspecify.annotations.Nullable;

/** What a name in a FROM clause stands for in one run: a table's rows, one of its metadata tables, or held rows. */
public record QueryTable(
        List<String> name,
        @Nullable PinnedTable stored,
        @Nullable MetadataTable metadata,
        @Nullable HeldTable held) {
    private static final long UNKNOWN_ROWS = 1 << 20;
    private static final long METADATA_ROWS = 1 << 7;

    public static QueryTable resolve(List<String> name, TableResolver tables) {
        HeldTable held = tables.held(name);
        if (held != null) {
            return new QueryTable(name, null, null, held);
        }
        String last = name.getLast();
        int dollar = last.lastIndexOf('$');
        MetadataTableType type = dollar > 0 ? MetadataTable.typeNamed(last.substring(dollar + 1)) : null;
        if (type == null) {
            return tableOrItsMetadata(name, tables);
        }
        PinnedTable pinned =
                load(PlanNodes.concat(name.subList(0, name.size() - 1), List.of(last.substring(0, dollar))), tables);
        return new QueryTable(name, pinned, new MetadataTable(pinned, type), null);
    }

    /** Spark writes t.snapshots. A table of that name comes first. */
    private static QueryTable tableOrItsMetadata(List<String> name, TableResolver tables) {
        MetadataTableType type = name.size() > 1 ? MetadataTable.typeNamed(name.getLast()) : null;
        try {
            return new QueryTable(name, load(name, tables), null, null);
        } catch (RuntimeException failure) {
            if (type == null || Failures.explain(failure).kind() != ErrorKind.CONFIGURATION) {
                throw failure;
            }
            try {
                PinnedTable pinned = load(name.subList(0, name.size() - 1), tables);
                return new QueryTable(name, pinned, new MetadataTable(pinned, type), null);
            } catch (RuntimeException neither) {
                throw Failures.explain(neither).kind() == ErrorKind.CONFIGURATION ? failure : neither;
            }
        }
    }

    /** A catalog cannot be asked for a name in any case, but most engines store names in lower case. */
    private static PinnedTable load(List<String> name, TableResolver tables) {
        try {
            return tables.resolve(name);
        } catch (RuntimeException asWritten) {
            List<String> lowerCase =
                    name.stream().map(part -> part.toLowerCase(Locale.ROOT)).toList();
            if (lowerCase.equals(name) || Failures.explain(asWritten).kind() != ErrorKind.CONFIGURATION) {
                throw asWritten;
            }
            try {
                return tables.resolve(lowerCase);
            } catch (RuntimeException inLowerCase) {
                throw Failures.explain(inLowerCase).kind() == ErrorKind.CONFIGURATION ? asWritten : inLowerCase;
            }
        }
    }

    /** Not for held rows. */
    public PinnedTable pinned() {
        return Objects.requireNonNull(stored);
    }

    public Schema schema() {
        if (held != null) {
            return new Schema(held.type().fields());
        }
        return metadata == null ? pinned().schema() : metadata.schema();
    }

    public TableShape shape() {
        return new TableShape(name, schema().asStruct(), Long.highestOneBit(rows()));
    }

    long rows() {
        if (held != null) {
            return held.size();
        }
        if (metadata != null) {
            return METADATA_ROWS;
        }
        Snapshot snapshot = pinned().snapshot();
        if (snapshot == null) {
            return 0;
        }
        String total = snapshot.summary() == null ? null : snapshot.summary().get(SnapshotSummary.TOTAL_RECORDS_PROP);
        return total != null && total.matches("\\d{1,18}") ? Long.parseLong(total) : UNKNOWN_ROWS;
    }
}
