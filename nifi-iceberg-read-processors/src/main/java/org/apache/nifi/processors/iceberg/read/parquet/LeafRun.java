package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.jspecify.annotations.Nullable;

/** The levels of one primitive column for some whole rows, and a slot for each of its values and NULLs. */
final class LeafRun {
    private final int entries;
    private final byte @Nullable [] repetitions;
    private final byte @Nullable [] definitions;
    private final Vector values;

    /** No repetitions means that all are 0, and no definitions that all are the highest. */
    LeafRun(int entries, byte @Nullable [] repetitions, byte @Nullable [] definitions, Vector values) {
        this.entries = entries;
        this.repetitions = repetitions;
        this.definitions = definitions;
        this.values = values;
    }

    /** Joins the parts of rows that go on over the end of a page. */
    static LeafRun join(List<LeafRun> parts) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        int entries = parts.stream().mapToInt(part -> part.entries).reduce(0, Math::addExact);
        byte[] repetitions = new byte[entries];
        byte[] definitions = new byte[entries];
        VectorBuilder values = VectorBuilder.of(parts.getFirst().values.type(), entries);
        int at = 0;
        for (LeafRun part : parts) {
            for (int entry = 0; entry < part.entries; entry++, at++) {
                repetitions[at] = part.repetition(entry);
                definitions[at] = part.definition(entry);
            }
            for (int slot = 0; slot < part.values.size(); slot++) {
                values.append(part.values, slot);
            }
        }
        return new LeafRun(entries, repetitions, definitions, values.build());
    }

    Vector values() {
        return values;
    }

    private byte repetition(int entry) {
        return repetitions == null ? 0 : repetitions[entry];
    }

    private byte definition(int entry) {
        return definitions == null ? Byte.MAX_VALUE : definitions[entry];
    }

    private boolean startsSlot(int entry, ParquetNode node) {
        return repetition(entry) <= node.repetition() && definition(entry) >= node.slotDefinition();
    }

    /** How many values and NULLs an enclosing field has. */
    int slots(ParquetNode node) {
        if (repetitions == null) {
            return entries;
        }
        int slots = 0;
        for (int entry = 0; entry < entries; entry++) {
            slots += startsSlot(entry, node) ? 1 : 0;
        }
        return slots;
    }

    /** Which slots of an enclosing field are NULL. */
    boolean @Nullable [] nulls(ParquetNode node, int slots) {
        if (definitions == null || node.definition() == node.slotDefinition()) {
            return null;
        }
        boolean[] nulls = new boolean[slots];
        int slot = 0;
        for (int entry = 0; entry < entries; entry++) {
            if (startsSlot(entry, node)) {
                nulls[slot++] = definitions[entry] < node.definition();
            }
        }
        return nulls;
    }

    /** Where the elements of each slot of an enclosing list begin, and where the last end. */
    int[] offsets(ParquetNode list, int slots) {
        int[] offsets = new int[slots + 1];
        int slot = 0;
        int elements = 0;
        for (int entry = 0; entry < entries; entry++) {
            if (startsSlot(entry, list)) {
                offsets[slot++] = elements;
            }
            if (repetition(entry) <= list.repetition() + 1 && definition(entry) > list.definition()) {
                elements++;
            }
        }
        offsets[slots] = elements;
        return offsets;
    }
}
