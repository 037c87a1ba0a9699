package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;

/** Reads some paths of a table as the columns of a flat batch. */
public final class PathProjection {
    private final Types.StructType read;
    private final Types.StructType flat;
    private final List<List<Integer>> positions = new ArrayList<>();

    public PathProjection(Types.StructType table, List<ColumnPath> paths) {
        read = select(table, paths.stream().map(ColumnPath::positions).toList());
        List<Types.NestedField> fields = new ArrayList<>();
        for (ColumnPath path : paths) {
            fields.add(Types.NestedField.optional(
                    fields.size() + 1,
                    "column" + fields.size(),
                    path.field(table).type()));
            List<Integer> steps = new ArrayList<>();
            Type owner = read;
            for (int depth = 1; depth <= path.positions().size(); depth++) {
                int id = new ColumnPath(path.positions().subList(0, depth))
                        .field(table)
                        .fieldId();
                Types.NestedField field = owner.asStructType().field(id);
                steps.add(owner.asStructType().fields().indexOf(field));
                owner = field.type();
            }
            positions.add(steps);
        }
        flat = Types.StructType.of(fields);
    }

    private static Types.StructType select(Types.StructType struct, List<List<Integer>> paths) {
        SortedMap<Integer, List<List<Integer>>> rests = new TreeMap<>();
        paths.forEach(path -> rests.computeIfAbsent(path.getFirst(), position -> new ArrayList<>())
                .add(path.subList(1, path.size())));
        List<Types.NestedField> fields = new ArrayList<>();
        rests.forEach((position, inside) -> {
            Types.NestedField field = struct.fields().get(position);
            fields.add(
                    inside.contains(List.<Integer>of())
                            ? field
                            : Types.NestedField.from(field)
                                    .ofType(select(field.type().asStructType(), inside))
                                    .build());
        });
        return Types.StructType.of(fields);
    }

    /** The table's columns, with each struct cut down to the fields that are read. */
    Types.StructType read() {
        return read;
    }

    /** @param batch of the type {@link #read()} */
    Batch flatten(Batch batch) {
        List<Vector> columns = new ArrayList<>(positions.size());
        for (List<Integer> steps : positions) {
            Vector vector = batch.column(steps.getFirst());
            for (int depth = 1; depth < steps.size(); depth++) {
                vector = ((StructVector) vector).fields().get(steps.get(depth));
            }
            columns.add(vector);
        }
        return new Batch(flat, columns, batch.size());
    }
}
