package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.iceberg.parquet.ParquetValueReaders;
import org.apache.iceberg.parquet.ParquetVariantVisitor;
import org.apache.iceberg.parquet.VariantReaderBuilder;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The plain Parquet reader: Iceberg's value readers decode one value at a time. */
final class PlainParquetRows implements StoredRows {
    private final MessageType schema;
    private final RowGroups groups;
    private final Types.StructType type;
    private final ParquetValueReader<? extends StructLike> reader;
    private Batch batch;
    private long position;
    private long rowsLeft;

    PlainParquetRows(MessageType schema, StoredField<ParquetNode> projection, RowGroups groups) {
        this.schema = schema;
        this.groups = groups;
        this.type = projection.vectorType().asStructType();
        this.reader = struct(projection);
        this.batch = new BatchBuilder(type, 0).build();
    }

    private ParquetValueReader<? extends StructLike> struct(StoredField<ParquetNode> struct) {
        List<ParquetValueReader<?>> fields = new ArrayList<>();
        struct.children().forEach(child -> fields.add(field(child)));
        return ParquetValueReaders.recordReader(fields, struct.vectorType().asStructType());
    }

    private ParquetValueReader<?> field(StoredField<ParquetNode> field) {
        ParquetNode node = field.source();
        ParquetValueReader<?> present =
                switch (field.shape()) {
                    case VALUE ->
                        new Values(schema.getColumnDescription(node.path().toArray(String[]::new)));
                    case STRUCT -> struct(field);
                    case LIST, MAP ->
                        new ParquetValueReaders.ListReader<>(
                                node.definition(),
                                node.repetition(),
                                field(field.children().getFirst()));
                    case SHREDDED_VARIANT ->
                        ParquetVariantVisitor.visit(
                                node.type().asGroupType(), new VariantReaderBuilder(schema, node.path()));
                };
        return ParquetValueReaders.option(node.type(), node.definition() - 1, present);
    }

    @Override
    public int next() {
        position += batch.size();
        if (rowsLeft == 0) {
            RowGroups.Open group = groups.next();
            if (group == null) {
                return 0;
            }
            reader.setPageSource(new Pages(group));
            position = group.firstRow();
            rowsLeft = group.rowCount();
        }
        int most = (int) Math.min(rowsLeft, ReadLimits.rowsOf(type.fields().size()));
        BatchBuilder builder = new BatchBuilder(type, most);
        while (builder.size() < most && builder.bytes() < ReadLimits.BATCH_BYTES) {
            builder.append(reader.read(null));
        }
        batch = builder.build();
        rowsLeft -= batch.size();
        return batch.size();
    }

    @Override
    public long firstPosition() {
        return position;
    }

    @Override
    public Vector column(int index, RowSelection rows) {
        return rows.of(batch.column(index));
    }

    @Override
    public long planFirstRows() {
        return groups.firstBytes();
    }

    @Override
    public void fetchFirstRows() {
        groups.fetchFirst();
    }

    @Override
    public void close() {
        groups.close();
    }

    /** Gives physical values. Iceberg's typed readers would take unsigned and nanosecond values for something else. */
    private static final class Values extends ParquetValueReaders.PrimitiveReader<Object> {
        private Values(ColumnDescriptor descriptor) {
            super(descriptor);
        }

        @Override
        public Object read(@Nullable Object reuse) {
            Object value = column.next();
            return value instanceof Binary binary ? binary.toByteBuffer() : value;
        }
    }

    private record Pages(RowGroups.Open group) implements PageReadStore {
        @Override
        public PageReader getPageReader(ColumnDescriptor column) {
            return new PlainPageReader(group.pages(List.of(column.getPath())), column);
        }

        @Override
        public long getRowCount() {
            return group.rowCount();
        }
    }
}
