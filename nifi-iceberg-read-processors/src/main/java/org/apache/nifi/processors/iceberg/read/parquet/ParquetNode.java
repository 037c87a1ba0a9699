package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.schema.Type;

/**
 * Where a field lies in a Parquet file.
 *
 * @param definition the definition level from which the field is not NULL
 * @param repetition the number of lists around the field
 * @param slotDefinition the definition level from which the innermost of those lists has an element
 */
record ParquetNode(List<String> path, Type type, int definition, int repetition, int slotDefinition) {
    /** A field of this group. If it is repeated, this is its element. */
    ParquetNode child(Type child) {
        List<String> childPath =
                Stream.concat(path.stream(), Stream.of(child.getName())).toList();
        return switch (child.getRepetition()) {
            case REQUIRED -> new ParquetNode(childPath, child, definition, repetition, slotDefinition);
            case OPTIONAL -> new ParquetNode(childPath, child, definition + 1, repetition, slotDefinition);
            case REPEATED -> new ParquetNode(childPath, child, definition + 1, repetition + 1, definition + 1);
        };
    }
}
