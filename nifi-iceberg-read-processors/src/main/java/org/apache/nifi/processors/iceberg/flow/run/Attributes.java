package org.apache.nifi.processors.iceberg.flow.run;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** The names of the attributes that the processors write. */
public final class Attributes {
    public static final String RECORD_COUNT = "record.count";
    public static final String MIME_TYPE = "mime.type";
    public static final String FILENAME = "filename";
    public static final String NAMESPACE = "iceberg.catalog.namespace";
    public static final String TABLE = "iceberg.table.name";
    public static final String SNAPSHOT_ID = "iceberg.snapshot.id";
    public static final String SNAPSHOT_IDS = "iceberg.snapshot.ids";
    public static final String SCHEMA_ID = "iceberg.schema.id";
    public static final String KEY_COLUMNS = "iceberg.key.columns";
    public static final String SCHEMA_CHANGE = "iceberg.schema.change";
    public static final String TABLE_DROPPED = "iceberg.table.dropped";
    public static final String FRAGMENT_ID = "fragment.identifier";
    public static final String FRAGMENT_INDEX = "fragment.index";
    public static final String FRAGMENT_COUNT = "fragment.count";
    public static final String PUSHDOWN_FILTER = "iceberg.pushdown.filter";
    public static final String PUSHDOWN_COLUMNS = "iceberg.pushdown.columns";
    public static final String RESULT_FILES = "iceberg.scan.result.data.files";
    public static final String SKIPPED_FILES = "iceberg.scan.skipped.data.files";
    public static final String SKIPPED_MANIFESTS = "iceberg.scan.skipped.data.manifests";
    public static final String SNAPSHOTS_BEHIND = "iceberg.snapshots.behind";
    public static final String HISTORY_GAP = "iceberg.history.gap";
    public static final String HISTORY_GAP_REASON = "iceberg.history.gap.reason";
    public static final String READ_ID = "iceberg.split.read.id";
    public static final String SPLIT_INDEX = "iceberg.split.index";
    public static final String SPLIT_COUNT = "iceberg.split.count";
    public static final String ORDER_GROUP = "iceberg.order.group";
    public static final String ORDER_INDEX = "iceberg.order.index";
    public static final String QUERY = "QueryIceberg.query";
    public static final String READ_ERROR = "iceberg.read.error";
    public static final String QUERY_ERROR = "iceberg.query.error";
    public static final String ERROR_KIND = "iceberg.error.kind";
    public static final String ROWS_DELIVERED = "iceberg.rows.delivered";

    /** Before the fragment attributes of an input, while its failure has those of an unfinished result. */
    static final String INPUT_PREFIX = "iceberg.input.";

    public static final Set<String> OF_FRAGMENTS = Set.of(FRAGMENT_ID, FRAGMENT_INDEX, FRAGMENT_COUNT);
    static final Set<String> OF_FAILURES = Set.of(READ_ERROR, QUERY_ERROR, ERROR_KIND, ROWS_DELIVERED);

    /** What describes an input alone, and would be untrue of a FlowFile that is made from it. */
    private static final Set<String> NOT_INHERITED =
            Set.of(CoreAttributes.UUID.key(), RECORD_COUNT, MIME_TYPE, "avro.schema", FRAGMENT_COUNT);

    /** NiFi cannot store an attribute of more than 65,535 bytes in some repositories, and holds them all in its heap. */
    private static final int LONGEST_VALUE = 8192;

    private Attributes() {}

    public static Map<String, String> inheritedFrom(@Nullable FlowFile input) {
        Map<String, String> inherited = new HashMap<>(input == null ? Map.of() : input.getAttributes());
        inherited.keySet().removeAll(NOT_INHERITED);
        inherited.keySet().removeAll(OF_FAILURES);
        inherited.keySet().removeIf(name -> name.startsWith(INPUT_PREFIX));
        return inherited;
    }

    public static Map<String, String> ofTable(TableIdentifier table, @Nullable Long snapshotId) {
        return Map.of(
                NAMESPACE,
                table.namespace().toString(),
                TABLE,
                table.name(),
                SNAPSHOT_ID,
                Objects.toString(snapshotId, ""));
    }

    public static Map<String, String> ofFailure(String messageAttribute, IcebergReadException failure) {
        return Map.of(
                messageAttribute,
                shortened(String.valueOf(failure.getMessage())),
                ERROR_KIND,
                failure.kind().attributeValue());
    }

    /** A name that is safe in any file system, and unique to one fragment. */
    public static String filename(String stem, String fragmentId, long index, String extension) {
        return "%s-%s-%s%s"
                .formatted(
                        stem.replaceAll("[^\\p{L}\\p{N}_-]", "_"),
                        fragmentId,
                        String.format(Locale.ROOT, "%05d", index),
                        extension);
    }

    public static String shortened(String value) {
        return value.length() <= LONGEST_VALUE
                ? value
                : value.substring(0, value.offsetByCodePoints(LONGEST_VALUE, -1)) + "…";
    }
}
