package org.apache.nifi.processors.iceberg.format.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.RunnableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.VariantValues;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.apache.parquet.schema.MessageType;

/** A row group that is being built from batches, a page at a time and its columns on several threads. */
final class ParquetRowGroup implements AutoCloseable {
    private static final int PAGE_ROWS = 16_000;
    private static final long PAGE_INPUT_BYTES = 4 << 20;
    private static final int MOST_ROWS = 1 << 19;
    private static final long MOST_BYTES = 16 << 20;

    private final Types.StructType type;
    private final Resources resources;
    /** The leaves of each column. */
    private final List<List<ParquetChunk>> columns = new ArrayList<>();

    private final List<Batch> page = new ArrayList<>();
    private final List<PageCompressor> compressors = new ArrayList<>();
    private final MemoryAccount memory;
    private int pageRows;
    private long pageBytes;
    private int rows;
    private long encodedBytes;

    ParquetRowGroup(Types.StructType type, MessageType schema, Resources resources) {
        this.type = type;
        this.resources = resources;
        this.memory = resources.memory().essential("a row group of the output");
        schema.getFields()
                .forEach(field -> columns.add(new MessageType(schema.getName(), field)
                        .getColumns().stream().map(ParquetChunk::new).toList()));
    }

    void add(Batch batch) {
        page.add(batch.detached());
        rows += batch.size();
        pageRows += batch.size();
        pageBytes += batch.bytes() + 100L * columns.size();
        if (pageRows >= PAGE_ROWS || pageBytes >= PAGE_INPUT_BYTES) {
            endPage();
        }
    }

    boolean isFull() {
        return page.isEmpty() && (rows >= MOST_ROWS || encodedBytes >= MOST_BYTES);
    }

    void writeTo(ParquetFile file) throws IOException {
        if (!page.isEmpty()) {
            endPage();
        }
        for (List<ParquetChunk> leaves : columns) {
            for (ParquetChunk leaf : leaves) {
                leaf.writeTo(file, compressor(0));
            }
        }
        file.endRowGroup(rows);
    }

    private void endPage() {
        // The page is held once encoded and once compressed.
        memory.resize(Math.max(memory.bytes(), encodedBytes + 2 * pageBytes));
        // Large columns first, and each thread takes the next when it is free, so that they end together.
        Queue<Integer> waiting = IntStream.range(0, columns.size())
                .boxed()
                .sorted(Comparator.comparingLong(column -> -bytes(columns.get(column))))
                .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
        List<RunnableFuture<Void>> helpers = new ArrayList<>();
        try {
            for (int helper = 1; helper < Math.min(resources.workers().parallelism(), columns.size()); helper++) {
                PageCompressor own = compressor(helper);
                helpers.add(resources.workers().submit(Executors.callable(() -> encodeAll(waiting, own), null)));
            }
            encodeAll(waiting, compressor(0));
            helpers.forEach(helper -> Workers.join(helper, resources.cancellation()));
        } finally {
            waiting.clear();
            // A compressor cannot be closed while it is in use.
            helpers.forEach(Workers::awaitEnd);
        }
        encodedBytes = columns.stream().mapToLong(ParquetRowGroup::bytes).sum();
        page.clear();
        pageRows = 0;
        pageBytes = 0;
    }

    private PageCompressor compressor(int thread) {
        while (compressors.size() <= thread) {
            compressors.add(new PageCompressor());
        }
        return compressors.get(thread);
    }

    private static long bytes(List<ParquetChunk> leaves) {
        return leaves.stream().mapToLong(ParquetChunk::bytes).sum();
    }

    private void encodeAll(Queue<Integer> waiting, PageCompressor compressor) {
        for (Integer column = waiting.poll(); column != null; column = waiting.poll()) {
            for (Batch batch : page) {
                shred(
                        type.fields().get(column),
                        batch.column(column),
                        ParquetLevels.of(batch),
                        columns.get(column).iterator());
            }
            columns.get(column).forEach(leaf -> leaf.endPage(compressor));
        }
    }

    private static void shred(
            Types.NestedField field, Vector vector, ParquetLevels outer, Iterator<ParquetChunk> leaves) {
        ParquetLevels slots = outer.field(field, vector);
        switch (vector) {
            case StructVector struct -> shredAll(field, struct.fields(), slots, leaves);
            case ListVector list -> shredAll(field, List.of(list.elements()), slots.items(list.offsets()), leaves);
            case MapVector map ->
                shredAll(field, List.of(map.keys(), map.values()), slots.items(map.offsets()), leaves);
            case BytesVector bytes
            when field.type().isVariantType() -> {
                BytesVector present = (BytesVector) slots.present(bytes);
                leaves.next().add(slots, part(present, VariantValues::metadata));
                leaves.next().add(slots, part(present, VariantValues::value));
            }
            default -> leaves.next().add(slots, slots.present(vector));
        }
    }

    private static void shredAll(
            Types.NestedField parent, List<Vector> vectors, ParquetLevels slots, Iterator<ParquetChunk> leaves) {
        List<Types.NestedField> fields = parent.type().asNestedType().fields();
        for (int position = 0; position < fields.size(); position++) {
            shred(fields.get(position), vectors.get(position), slots, leaves);
        }
    }

    private static Vector part(BytesVector variants, BiFunction<BytesVector, Integer, ByteBuffer> part) {
        VectorBuilder builder = VectorBuilder.of(Types.BinaryType.get(), variants.size());
        for (int row = 0; row < variants.size(); row++) {
            builder.append(part.apply(variants, row));
        }
        return builder.build();
    }

    @Override
    public void close() {
        compressors.forEach(PageCompressor::close);
        memory.close();
    }
}
