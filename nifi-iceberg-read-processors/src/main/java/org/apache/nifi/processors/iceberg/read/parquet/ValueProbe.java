package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.Range;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DecimalUtil;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Asks the bloom filters and the dictionaries of a row group for the values that a condition's equalities name. */
final class ValueProbe {
    /** A larger one is no cheaper to search than its chunk. */
    private static final long LARGEST_DICTIONARY = 256 << 10;

    /** On remote storage, a smaller row group comes as soon as the answer would. */
    private static final long LEAST_REMOTE_BYTES = 2L * ReadLimits.MEGABYTE;

    private final FileBytes bytes;
    private final RowGroup group;
    private final ChunkIndexes indexes;
    private final Map<Types.NestedField, StoredField<ParquetNode>> columns;

    /** From the surest to the least sure. */
    enum Verdict {
        ABSENT,

        /** A column with a bloom filter has few rows of each value. */
        RARE,

        UNKNOWN
    }

    ValueProbe(
            FileBytes bytes,
            RowGroup group,
            ChunkIndexes indexes,
            Map<Types.NestedField, StoredField<ParquetNode>> columns) {
        this.bytes = bytes;
        this.group = group;
        this.indexes = indexes;
        this.columns = columns;
    }

    /** @param condition bound, and without NOT */
    Verdict of(Expression condition) throws IOException {
        if (bytes.isRemote() && group.compressedBytes() < LEAST_REMOTE_BYTES) {
            return Verdict.UNKNOWN;
        }
        return switch (condition) {
            case And both -> {
                Verdict left = of(both.left());
                yield left == Verdict.ABSENT ? left : ObjectUtils.min(left, of(both.right()));
            }
            case Or either -> {
                Verdict left = of(either.left());
                yield left == Verdict.UNKNOWN ? left : ObjectUtils.max(left, of(either.right()));
            }
            case BoundPredicate<?> test
            when test.op() == Expression.Operation.EQ ->
                of(test, List.of(test.asLiteralPredicate().literal().value()));
            case BoundPredicate<?> test
            when test.op() == Expression.Operation.IN ->
                of(test, test.asSetPredicate().literalSet());
            default -> Verdict.UNKNOWN;
        };
    }

    private Verdict of(BoundPredicate<?> test, Collection<?> literals) throws IOException {
        StoredField<ParquetNode> column =
                test.term() instanceof BoundReference<?> reference ? columns.get(reference.field()) : null;
        Type type = test.ref().type();
        if (column == null || !isStoredAsItIs(column, type)) {
            return Verdict.UNKNOWN;
        }
        PrimitiveType physical = column.source().type().asPrimitiveType();
        Set<Object> values = literals.stream()
                .map(literal -> stored(literal, type, physical))
                .collect(Collectors.toSet());
        if (values.contains(null)) {
            return Verdict.UNKNOWN;
        }
        Boolean inFilter = indexes.bloomFilterHasAny(
                column.source(),
                values.stream().mapToLong(value -> hash(value, physical)).toArray());
        if (inFilter != null) {
            return inFilter ? Verdict.RARE : Verdict.ABSENT;
        }
        return dictionaryLacks(column, values) ? Verdict.ABSENT : Verdict.UNKNOWN;
    }

    /** Whether each value has one stored form, which is its own. */
    private static boolean isStoredAsItIs(StoredField<ParquetNode> column, Type type) {
        StoredType stored = column.valueType();
        return switch (type.typeId()) {
            case INTEGER, LONG -> stored.meaning() == StoredType.Meaning.SIGNED;
            case DATE -> stored.meaning() == StoredType.Meaning.DATE;
            case TIME -> stored.meaning() == StoredType.Meaning.TIME && stored.scale() == StoredType.MICROS;
            case TIMESTAMP -> stored.meaning() == StoredType.Meaning.TIMESTAMP && stored.scale() == StoredType.MICROS;
            case TIMESTAMP_NANO ->
                stored.meaning() == StoredType.Meaning.TIMESTAMP && stored.scale() == StoredType.NANOS;
            case DECIMAL ->
                stored.meaning() == StoredType.Meaning.DECIMAL && stored.scale() == ((Types.DecimalType) type).scale();
            case STRING, BINARY, FIXED, UUID ->
                stored.meaning() == StoredType.Meaning.TEXT || stored.meaning() == StoredType.Meaning.BYTES;
            default -> false;
        };
    }

    /** A Long or a ByteBuffer, or null if it is not known. */
    private static @Nullable Object stored(Object literal, Type type, PrimitiveType physical) {
        PrimitiveTypeName name = physical.getPrimitiveTypeName();
        boolean number = name == PrimitiveTypeName.INT32 || name == PrimitiveTypeName.INT64;
        if (literal instanceof BigDecimal decimal) {
            BigInteger digits = decimal.unscaledValue();
            if (decimal.scale() != ((Types.DecimalType) type).scale()
                    || digits.bitLength() >= Byte.SIZE * (number ? Long.BYTES : physical.getTypeLength())) {
                return null;
            }
            return number
                    ? (Object) digits.longValue()
                    : name == PrimitiveTypeName.BINARY
                            ? null
                            : ByteBuffer.wrap(DecimalUtil.toReusedFixLengthBytes(
                                    decimal.precision(), decimal.scale(), decimal, new byte[physical.getTypeLength()]));
        }
        // Bytes that are not UTF-8 are read as the replacement character.
        if (number != literal instanceof Number
                || (literal instanceof CharSequence text && text.toString().contains("\uFFFD"))) {
            return null;
        }
        return literal instanceof Number whole ? (Object) whole.longValue() : Conversions.toByteBuffer(type, literal);
    }

    private static long hash(Object value, PrimitiveType physical) {
        if (value instanceof Long number) {
            return physical.getPrimitiveTypeName() == PrimitiveTypeName.INT32
                    ? hashing().hash(number.intValue())
                    : hashing().hash(number.longValue());
        }
        return hashing().hash(Binary.fromConstantByteArray(ByteBuffers.toByteArray((ByteBuffer) value)));
    }

    /** It hashes through a buffer of its own, so threads cannot share one. */
    private static BloomFilter hashing() {
        return new BlockSplitBloomFilter(BlockSplitBloomFilter.LOWER_BOUND_BYTES);
    }

    private boolean dictionaryLacks(StoredField<ParquetNode> column, Set<Object> values) {
        ColumnChunkMetaData chunk = group.chunk(column.source());
        long size = chunk.getFirstDataPageOffset() - chunk.getStartingPos();
        if (size <= 0 || size > LARGEST_DICTIONARY || !indexes.isAllDictionary(column.source())) {
            return false;
        }
        Vector entries;
        try (PageDecompressor decompressor = new PageDecompressor()) {
            entries = IndexedChunk.dictionaryOf(
                    bytes, chunk, column, () -> bytes.new Range(chunk.getStartingPos(), size), decompressor);
        }
        return IntStream.range(0, entries.size())
                .noneMatch(entry -> values.contains(
                        entries instanceof BytesVector texts
                                ? ByteBuffer.wrap(texts.data(), texts.start(entry), texts.length(entry))
                                : (Object) ((LongVector) entries).values()[entry]));
    }
}
