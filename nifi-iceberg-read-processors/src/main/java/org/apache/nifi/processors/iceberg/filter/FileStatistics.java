package org.apache.nifi.processors.iceberg.filter;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The statistics of a data file that may be believed. They come from any writer, so they are hints from strangers. */
public final class FileStatistics {
    private FileStatistics() {}

    /** A file for Iceberg's evaluators, with nothing but the credible statistics of some fields. */
    public static DataFile credible(DataFile file, Schema schema, Collection<Integer> fieldIds) {
        Map<Integer, Long> values = new HashMap<>();
        Map<Integer, Long> nulls = new HashMap<>();
        Map<Integer, Long> nans = new HashMap<>();
        Map<Integer, ByteBuffer> lower = new HashMap<>();
        Map<Integer, ByteBuffer> upper = new HashMap<>();
        for (int id : fieldIds) {
            Types.NestedField field = schema.findField(id);
            Long nullCount = nullCount(file, field);
            Long valueCount = entry(file.valueCounts(), id);
            if (nullCount != null) {
                nulls.put(id, nullCount);
            }
            if (nullCount != null && valueCount != null) {
                values.put(id, valueCount);
            }
            Optional.ofNullable(entry(file.nanValueCounts(), id))
                    .filter(count -> count >= 0)
                    .ifPresent(count -> nans.put(id, count));
            // The predicates on floating-point columns already allow for NaN and for either zero.
            ValueRange range = field.type().typeId() == Type.TypeID.FLOAT
                            || field.type().typeId() == Type.TypeID.DOUBLE
                    ? ValueRange.asStated(field.type(), entry(file.lowerBounds(), id), entry(file.upperBounds(), id))
                    : ValueRange.of(file, field);
            if (range != null) {
                lower.put(id, Conversions.toByteBuffer(field.type(), range.lower()));
                upper.put(id, Conversions.toByteBuffer(field.type(), range.upper()));
            }
        }
        // Iceberg would skip a file that claims to have no rows.
        return of(new Metrics(Math.max(1, file.recordCount()), null, values, nulls, nans, lower, upper));
    }

    /** A file that has nothing but these statistics. */
    public static DataFile of(Metrics metrics) {
        return DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath("statistics")
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(0)
                .withMetrics(metrics)
                .build();
    }

    /** Null if it is missing, or if the file's other statistics contradict it. */
    public static @Nullable Long nullCount(ContentFile<?> file, Types.NestedField field) {
        Long nulls = entry(file.nullValueCounts(), field.fieldId());
        Long values = entry(file.valueCounts(), field.fieldId());
        if (nulls == null || nulls <= 0 || values == null) {
            return nulls == null || nulls < 0 ? null : nulls;
        }
        boolean claimsOnlyNulls = nulls >= values;
        boolean hasValue = entry(file.lowerBounds(), field.fieldId()) != null || values < file.recordCount();
        return claimsOnlyNulls && (hasValue || nulls > values) ? null : nulls;
    }

    public static <T> @Nullable T entry(@Nullable Map<Integer, T> statistics, int fieldId) {
        return statistics == null ? null : statistics.get(fieldId);
    }
}
