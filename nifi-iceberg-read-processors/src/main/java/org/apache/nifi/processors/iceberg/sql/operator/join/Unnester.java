package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;

/** Turns the lists and maps of each row into rows. Several collections go side by side, the shorter padded with NULL. */
final class Unnester {
    private final boolean withOrdinality;
    private final boolean expandsStructs;

    Unnester(Uncollect node) {
        withOrdinality = node.withOrdinality;
        expandsStructs = node.getItemAliases().isEmpty();
        for (RelDataTypeField field : node.getInput().getRowType().getFieldList()) {
            if (!SqlTypeUtil.isCollection(field.getType()) && !SqlTypeUtil.isMap(field.getType())) {
                throw IcebergReadException.unsupported("UNNEST takes a list or a map, not " + field.getType());
            }
        }
    }

    /** The elements, listed under the number of the row that they come from. */
    BuildRowsByKey elements(List<Vector> collections) {
        int[] offsets = collections.size() == 1 ? VectorCopies.offsetsOf(collections.getFirst()) : longest(collections);
        int rows = collections.getFirst().size();
        List<Vector> columns = new ArrayList<>();
        for (Vector collection : collections) {
            for (Vector column : children(collection)) {
                columns.add(
                        collections.size() == 1 ? column : padded(column, VectorCopies.offsetsOf(collection), offsets));
            }
        }
        if (withOrdinality) {
            long[] ordinals = new long[offsets[rows]];
            for (int row = 0; row < rows; row++) {
                for (int element = offsets[row]; element < offsets[row + 1]; element++) {
                    ordinals[element] = element - offsets[row] + 1L;
                }
            }
            columns.add(new LongVector(Types.IntegerType.get(), ordinals.length, null, ordinals));
        }
        return new BuildRowsByKey(columns, offsets, null);
    }

    private List<Vector> children(Vector collection) {
        if (collection instanceof MapVector map) {
            return List.of(map.keys(), map.values());
        }
        Vector elements = ((ListVector) collection).elements();
        return expandsStructs && elements instanceof StructVector struct ? struct.fields() : List.of(elements);
    }

    private static int[] longest(List<Vector> collections) {
        int[] offsets = new int[collections.getFirst().size() + 1];
        for (int row = 0; row + 1 < offsets.length; row++) {
            int length = 0;
            for (Vector collection : collections) {
                length = Math.max(
                        length, VectorCopies.offsetsOf(collection)[row + 1] - VectorCopies.offsetsOf(collection)[row]);
            }
            offsets[row + 1] = offsets[row] + length;
        }
        return offsets;
    }

    private static Vector padded(Vector column, int[] own, int[] offsets) {
        VectorBuilder padded = VectorBuilder.of(column.type(), offsets[offsets.length - 1]);
        for (int row = 0; row + 1 < offsets.length; row++) {
            for (int element = own[row]; element < own[row + 1]; element++) {
                padded.append(column, element);
            }
            while (padded.size() < offsets[row + 1]) {
                padded.appendNull();
            }
        }
        return padded.build();
    }
}
