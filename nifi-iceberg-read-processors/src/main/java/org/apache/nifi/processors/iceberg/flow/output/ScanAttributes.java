package org.apache.nifi.processors.iceberg.flow.output;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.plan.scan.ScanMetrics;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;

/** Describes planned scans: what was pushed down to them, and what they skip. */
public final class ScanAttributes {
    private ScanAttributes() {}

    /** With several scans, the counts are sums and each text names its table. */
    public static Map<String, String> of(List<ScanReport> scans) {
        return Map.of(
                Attributes.PUSHDOWN_FILTER,
                        texts(
                                scans,
                                scan -> ExpressionText.of(
                                        scan.pruning(), scan.table().schema())),
                Attributes.PUSHDOWN_COLUMNS, texts(scans, ScanAttributes::columnsOf),
                Attributes.RESULT_FILES, sum(scans, ScanMetrics::resultDataFiles),
                Attributes.SKIPPED_FILES, sum(scans, ScanMetrics::skippedDataFiles),
                Attributes.SKIPPED_MANIFESTS, sum(scans, ScanMetrics::skippedDataManifests));
    }

    private static String columnsOf(ScanReport scan) {
        return namesOf(scan.columns(), scan.table().schema(), "").collect(Collectors.joining(","));
    }

    /** A struct that is read in part is named by those parts. */
    private static Stream<String> namesOf(Types.StructType struct, Schema schema, String prefix) {
        return struct.fields().stream()
                .flatMap(field -> field.type().isStructType() && !field.type().equals(schema.findType(field.fieldId()))
                        ? namesOf(field.type().asStructType(), schema, prefix + field.name() + ".")
                        : Stream.of(prefix + field.name()));
    }

    private static String texts(List<ScanReport> scans, Function<ScanReport, String> text) {
        List<String> parts = new ArrayList<>();
        for (ScanReport scan : scans) {
            String part = text.apply(scan);
            if (!part.isEmpty()) {
                parts.add(scans.size() == 1 ? part : scan.table().table().name() + ": " + part);
            }
        }
        return Attributes.shortened(String.join("; ", parts));
    }

    private static String sum(List<ScanReport> scans, ToLongFunction<ScanMetrics> count) {
        return Long.toString(
                scans.stream().map(ScanReport::metrics).mapToLong(count).sum());
    }
}
