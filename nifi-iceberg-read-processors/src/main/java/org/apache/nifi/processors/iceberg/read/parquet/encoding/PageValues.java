package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Decodes the values of one page, which has no slots for NULLs, many at a time. */
public interface PageValues {
    /**
     * Moves past {@code count} values, and gives some of them. Leaving out rows and making room for NULLs is one step.
     *
     * @param picks for each row of the result, which of the values it holds
     */
    Vector read(int count, RowSelection picks, boolean @Nullable [] nulls);

    void skip(int count);

    /** The most values to read at once. */
    default int mostValues() {
        return Integer.MAX_VALUE;
    }

    /** For any encoding but a dictionary's. The page has no more than {@code entries} values. */
    static PageValues of(Encoding encoding, PageBytes input, int entries, PrimitiveType physical, Type type) {
        PrimitiveTypeName name = physical.getPrimitiveTypeName();
        int width = widthOf(physical);
        PageValues values =
                switch (encoding) {
                    case PLAIN ->
                        switch (name) {
                            case BOOLEAN -> new BooleanValues.Packed(input);
                            case BINARY -> new PlainBinaryValues(input, type);
                            default -> new FixedWidthValues(input, name, width, type);
                        };
                    case RLE -> name == PrimitiveTypeName.BOOLEAN ? new BooleanValues.Runs(input) : null;
                    case BYTE_STREAM_SPLIT ->
                        width == 0
                                ? null
                                : new FixedWidthValues(FixedWidthValues.interleave(input, width), name, width, type);
                    case DELTA_BINARY_PACKED ->
                        name == PrimitiveTypeName.INT32 || name == PrimitiveTypeName.INT64
                                ? new DeltaValues.Numbers(input, entries, type)
                                : null;
                    case DELTA_LENGTH_BYTE_ARRAY ->
                        name == PrimitiveTypeName.BINARY ? new DeltaValues.Lengths(input, entries, type) : null;
                    case DELTA_BYTE_ARRAY ->
                        name == PrimitiveTypeName.BINARY || name == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                                ? new DeltaValues.Prefixes(input, entries, type)
                                : null;
                    case BIT_PACKED -> {
                        // See ParquetThrift.ALP.
                        boolean floating = name == PrimitiveTypeName.FLOAT || name == PrimitiveTypeName.DOUBLE;
                        byte[] plain = floating ? AlpValues.toPlain(input, entries, width) : null;
                        yield plain == null
                                ? null
                                : new FixedWidthValues(new PageBytes(plain, 0, plain.length), name, width, type);
                    }
                    default -> null;
                };
        if (values == null) {
            throw IcebergReadException.unsupported(
                    "column " + physical.getName() + " has " + name + " values in the encoding " + encoding);
        }
        return values;
    }

    /** The bytes of each value, or 0 if that is no fixed number. */
    private static int widthOf(PrimitiveType physical) {
        return switch (physical.getPrimitiveTypeName()) {
            case BOOLEAN, BINARY -> 0;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case INT96 -> Long.BYTES + Integer.BYTES;
            case FIXED_LEN_BYTE_ARRAY -> physical.getTypeLength();
        };
    }
}
