package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.HashPartitions;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/**
 * Groups on disk, divided by the hash of their keys: one set of partitions for the keys with the states, and one for each
 * function that collects values. A group may be there several times. Safe for several threads.
 */
final class SpilledGroups {
    private static final int MOST_LEVELS = 8;

    private final List<Type> keyTypes;
    private final List<AggregateFunction> functions;
    private final Workspace space;
    private final HashPartitions.Layout layout;
    private final List<Stream> streams = new ArrayList<>();

    /** The rows of the states, or of one function's values. */
    private static final class Stream {
        /** -1 for the states. */
        private final int function;

        private final HashPartitions partitions;

        /** How many of its columns each function has. */
        private volatile List<Integer> widths = List.of();

        Stream(int function, HashPartitions partitions) {
            this.function = function;
            this.partitions = partitions;
        }
    }

    SpilledGroups(List<Type> keyTypes, List<AggregateFunction> functions, int level, Workspace space) {
        this.keyTypes = keyTypes;
        this.functions = functions;
        this.space = space;
        this.layout = HashPartitions.Layout.of(space, level);
        IntStream.range(-1, functions.size())
                .filter(function -> function < 0 || functions.get(function).keeps() != AggregateFunction.Keeps.STATE)
                .forEach(function -> streams.add(new Stream(function, new HashPartitions(layout, space))));
    }

    /** Writes the tables' groups, and closes them. */
    void add(List<GroupTable> tables) {
        for (Stream stream : streams) {
            HashPartitions.Writer writer = stream.partitions.new Writer();
            for (GroupTable table : tables) {
                write(
                        table,
                        stream,
                        batch -> Sources.forEach(
                                RowSizes.split(batch, space),
                                piece -> writer.add(
                                        piece, layout.of(piece.columns().subList(0, keyTypes.size()), piece.size()))));
                if (stream.equals(streams.getLast())) {
                    table.close();
                }
            }
            writer.flush();
        }
    }

    private void write(GroupTable table, Stream stream, Consumer<Batch> writer) {
        if (stream.function >= 0) {
            ((Accumulator.Collecting) table.accumulator(stream.function)).export((groups, values) -> {
                stream.widths = IntStream.range(0, functions.size())
                        .mapToObj(function -> function == stream.function ? values.size() : 0)
                        .toList();
                writer.accept(Vectors.batch(Vectors.join(table.keys(groups), values), groups.length));
            });
            return;
        }
        int step =
                Math.clamp(RowSizes.BATCH_BYTES * table.size() / Math.max(1, table.bytes()), 1, Batch.PREFERRED_ROWS);
        for (int from = 0; from < table.size(); from += step) {
            List<Integer> widths = new ArrayList<>();
            Batch states = table.states(Vectors.range(from, Math.min(table.size(), from + step)), widths);
            stream.widths = widths;
            writer.accept(states);
        }
    }

    /** The keys and results. */
    List<Part> finish() {
        List<Part> parts = new ArrayList<>();
        Source<Integer> filled = Sources.filter(
                Sources.steps(layout.count(), 1),
                partition -> streams.getFirst()
                                .partitions
                                .section(List.of(partition))
                                .size()
                        > 0);
        ToLongFunction<Integer> weight = partition -> streams.stream()
                .mapToLong(
                        stream -> stream.partitions.section(List.of(partition)).heapBytes())
                .sum();
        Sources.forEach(
                Sources.pack(filled, weight, space.chunkBytes() / 2),
                partitions -> parts.add(() -> new Merge(partitions).results()));
        return parts;
    }

    /** Puts the groups of some partitions together, or divides them again if they do not fit. */
    private final class Merge {
        private final List<Integer> partitions;
        private final Workspace own = space.child();
        private GroupTable table = newTable();
        private @Nullable SpilledGroups divided;

        Merge(List<Integer> partitions) {
            this.partitions = partitions;
        }

        private GroupTable newTable() {
            return new GroupTable(
                    keyTypes, functions, KeyTable.Keys.ANY, own.memory().child());
        }

        Source<Batch> results() {
            for (Stream stream : streams) {
                HashPartitions.Section rows = stream.partitions.section(partitions);
                if (stream.function < 0 || !summarisesOneGroup(stream.function, rows)) {
                    Sources.forEach(rows.read(space), batch -> restore(batch, stream));
                }
            }
            if (divided == null) {
                return Sources.whenClosed(table.results(space), own::close);
            }
            divided.add(List.of(table));
            return Sources.whenClosed(Source.<Part>of(divided.finish()).flatMap(Part::open), own::close);
        }

        private void restore(Batch batch, Stream stream) {
            boolean divisible = (divided != null || table.size() > 1) && layout.level() < MOST_LEVELS;
            if (divisible
                    && table.bytes() > own.leastBytes() / 2
                    && table.size() > 0
                    && !own.mayTake(2 * table.bytes())) {
                divided = divided == null ? new SpilledGroups(keyTypes, functions, layout.level() + 1, own) : divided;
                divided.add(List.of(table));
                table = newTable();
            }
            table.restore(batch, stream.widths);
        }

        /** No division helps with a single group. */
        private boolean summarisesOneGroup(int function, HashPartitions.Section rows) {
            if (divided != null || table.size() != 1 || rows.size() == 0 || own.mayTake(3 * rows.heapBytes())) {
                return false;
            }
            Part values = () -> rows.read(space)
                    .map(batch -> Vectors.batch(
                            batch.columns()
                                    .subList(keyTypes.size(), batch.columns().size()),
                            batch.size()));
            try (Workspace sorting = own.child()) {
                Vector result =
                        ((Accumulator.Collecting) table.accumulator(function)).resultOf(values, rows.size(), sorting);
                if (result != null) {
                    table.setResult(function, result);
                }
                return result != null;
            }
        }
    }
}
