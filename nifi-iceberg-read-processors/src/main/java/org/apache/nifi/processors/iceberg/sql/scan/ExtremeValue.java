package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.Comparator;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.FileStatistics;
import org.apache.nifi.processors.iceberg.filter.ValueRange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/**
 * Finds a column's MIN or MAX without reading all files. Bounds only enclose the values, so the file with the most
 * extreme bound is read, unless its two bounds are one value. That settles it if no other file's bound lies beyond.
 */
final class ExtremeValue {
    /** The bounds of strings and binary may be cut short, and those of floats lack NaN and the sign of zero. */
    static final Set<Type.TypeID> TYPES = EnumSet.of(
            Type.TypeID.BOOLEAN,
            Type.TypeID.INTEGER,
            Type.TypeID.LONG,
            Type.TypeID.DECIMAL,
            Type.TypeID.DATE,
            Type.TypeID.TIME,
            Type.TypeID.TIMESTAMP,
            Type.TypeID.TIMESTAMP_NANO);

    private final Types.NestedField field;
    private final boolean greatest;
    private final Comparator<Object> order;
    private @Nullable FileSlice candidate;
    private @Nullable ValueRange candidateRange;
    private @Nullable Object runnerUp;
    private @Nullable Object value;

    ExtremeValue(Types.NestedField field, boolean greatest) {
        this.field = field;
        this.greatest = greatest;
        Comparator<Object> ascending = Comparators.forType(field.type().asPrimitiveType());
        this.order = Comparator.nullsFirst(greatest ? ascending : ascending.reversed());
    }

    /** False if the file may hold any value. */
    boolean add(FileSlice file) {
        ValueRange range = ValueRange.of(file.file(), field);
        if (range == null) {
            return Objects.equals(
                    FileStatistics.nullCount(file.file(), field), file.file().recordCount());
        }
        if (order.compare(edgeOf(range), edgeOf(candidateRange)) > 0) {
            runnerUp = edgeOf(candidateRange);
            candidate = file;
            candidateRange = range;
        } else if (order.compare(edgeOf(range), runnerUp) > 0) {
            runnerUp = edgeOf(range);
        }
        return true;
    }

    /** The file with the most extreme bound so far. */
    @Nullable
    FileSlice candidate() {
        return candidate;
    }

    private @Nullable Object edgeOf(@Nullable ValueRange range) {
        return range == null ? null : greatest ? range.upper() : range.lower();
    }

    /** False if other files would have to be read too, or if there is only the one, which a plain scan reads faster. */
    boolean settle(DataScan scan) {
        if (candidate == null || candidateRange == null) {
            return true;
        }
        if (candidateRange.lower().equals(candidateRange.upper())) {
            value = candidateRange.lower();
            return true;
        }
        if (scan.report().metrics().resultDataFiles() == 1) {
            return false;
        }
        Sources.forEach(scan.column(candidate, field), batch -> {
            for (int row = 0; row < batch.size(); row++) {
                Object next = batch.column(0).get(row);
                value = order.compare(next, value) > 0 ? next : value;
            }
        });
        return order.compare(value, runnerUp) >= 0;
    }

    @Nullable
    Object value() {
        return value;
    }
}
