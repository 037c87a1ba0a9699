package org.apache.nifi.processors.iceberg.format.parquet;

import java.util.Objects;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.format.encode.InvalidValues;
import org.jspecify.annotations.Nullable;

/**
 * The places that a batch takes up in a Parquet column, found by walking down to that column. Each slot is a row of the
 * vector at hand, or has ended higher up in a NULL or an empty list.
 */
final class ParquetLevels {
    private final int count;
    private final int definition;
    private final int repetition;
    /** A row, or the complement of the definition level at which the slot ended. No array: slot and row are the same. */
    private final int @Nullable [] rows;
    /** No array: each slot starts a record. */
    private final int @Nullable [] repetitions;

    private ParquetLevels(
            int count, int definition, int repetition, int @Nullable [] rows, int @Nullable [] repetitions) {
        this.count = count;
        this.definition = definition;
        this.repetition = repetition;
        this.rows = rows;
        this.repetitions = repetitions;
    }

    static ParquetLevels of(Batch batch) {
        return new ParquetLevels(batch.size(), 0, 0, null, null);
    }

    int count() {
        return count;
    }

    private int row(int slot) {
        return rows == null ? slot : rows[slot];
    }

    /** Steps into a field, and ends the slots where it is NULL. */
    ParquetLevels field(Types.NestedField field, Vector vector) {
        int[] next = rows;
        boolean[] nulls = vector.nulls();
        if (nulls != null) {
            next = new int[count];
            for (int slot = 0; slot < count; slot++) {
                int row = row(slot);
                boolean ends = row >= 0 && nulls[row];
                if (ends && field.isRequired()) {
                    throw InvalidValues.nullInRequired(field.name());
                }
                next[slot] = ends ? ~definition : row;
            }
        }
        return new ParquetLevels(
                count, field.isOptional() ? definition + 1 : definition, repetition, next, repetitions);
    }

    /** Steps into a list or a map, where each item has a slot. */
    ParquetLevels items(int[] offsets) {
        int total = 0;
        for (int slot = 0; slot < count; slot++) {
            int row = row(slot);
            total += row < 0 ? 1 : Math.max(1, offsets[row + 1] - offsets[row]);
        }
        int[] items = new int[total];
        int[] levels = new int[total];
        int next = 0;
        for (int slot = 0; slot < count; slot++) {
            int row = row(slot);
            levels[next] = repetitions == null ? 0 : repetitions[slot];
            if (row < 0 || offsets[row] == offsets[row + 1]) {
                items[next++] = row < 0 ? row : ~definition;
                continue;
            }
            items[next++] = offsets[row];
            for (int item = offsets[row] + 1; item < offsets[row + 1]; item++) {
                levels[next] = repetition + 1;
                items[next++] = item;
            }
        }
        return new ParquetLevels(total, definition + 1, repetition + 1, items, levels);
    }

    /** The values of the slots that have not ended. */
    Vector present(Vector vector) {
        if (rows == null) {
            return vector;
        }
        int[] present = new int[count];
        int size = 0;
        for (int slot = 0; slot < count; slot++) {
            present[size] = rows[slot];
            size += rows[slot] >= 0 ? 1 : 0;
        }
        return vector.take(present, size);
    }

    void copyDefinitions(int[] target, int offset) {
        for (int slot = 0; slot < count; slot++) {
            int row = row(slot);
            target[offset + slot] = row < 0 ? ~row : definition;
        }
    }

    void copyRepetitions(int[] target, int offset) {
        System.arraycopy(Objects.requireNonNull(repetitions), 0, target, offset, count);
    }
}
