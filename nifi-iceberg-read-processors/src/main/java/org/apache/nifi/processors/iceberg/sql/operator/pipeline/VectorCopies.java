package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.jspecify.annotations.Nullable;

/** Copies vectors into one that keeps no more alive than its {@link Vector#bytes()} says. */
public final class VectorCopies {
    private VectorCopies() {}

    /** At least one batch, and not too many rows for an array. */
    public static Batch concatenate(List<Batch> pieces) {
        Types.StructType type = pieces.getFirst().type();
        List<Vector> columns = IntStream.range(0, type.fields().size())
                .mapToObj(column -> concatenate(
                        type.fields().get(column).type(),
                        pieces.stream().map(piece -> piece.column(column)).toList()))
                .toList();
        return new Batch(type, columns, pieces.stream().mapToInt(Batch::size).sum());
    }

    /** The caller has made sure that the result fits an array. */
    public static Vector concatenate(Type type, List<Vector> pieces) {
        int size = pieces.stream().mapToInt(Vector::size).sum();
        boolean[] nulls = pieces.stream().allMatch(piece -> piece.nulls() == null)
                ? null
                : fill(new boolean[size], pieces, Vector::nulls);
        if (pieces.stream().anyMatch(WideDecimalVector.class::isInstance)) {
            return new WideDecimalVector(type, size, nulls, fill(new BigInteger[size], pieces, VectorCopies::wide));
        }
        if (pieces.isEmpty()) {
            return VectorBuilder.of(type, 0).build();
        }
        return switch (pieces.getFirst()) {
            case BooleanVector first ->
                new BooleanVector(
                        type, size, nulls, fill(new boolean[size], pieces, piece -> ((BooleanVector) piece).values()));
            case DoubleVector first ->
                new DoubleVector(
                        type, size, nulls, fill(new double[size], pieces, piece -> ((DoubleVector) piece).values()));
            case BytesVector first ->
                areMostlyCoded(pieces, size) ? coded(type, size, nulls, pieces) : bytes(type, size, nulls, pieces);
            case StructVector first -> struct(type.asStructType(), size, nulls, pieces);
            case ListVector first -> list(type.asListType(), size, nulls, pieces);
            case MapVector first -> map(type.asMapType(), size, nulls, pieces);
            default ->
                new LongVector(type, size, nulls, fill(new long[size], pieces, piece -> ((LongVector) piece).values()));
        };
    }

    /** How much heap a copy of the pieces takes. */
    public static long bytes(List<Vector> pieces) {
        boolean wide = pieces.stream().anyMatch(WideDecimalVector.class::isInstance);
        long bytes = 0;
        for (Vector piece : pieces) {
            bytes += wide && piece instanceof LongVector ? (long) RowSizes.WIDE_DECIMAL * piece.size() : piece.bytes();
        }
        return bytes;
    }

    private static <A> A fill(A array, List<Vector> pieces, Function<Vector, @Nullable A> arrayOf) {
        int position = 0;
        for (Vector piece : pieces) {
            A source = arrayOf.apply(piece);
            if (source != null) {
                System.arraycopy(source, 0, array, position, piece.size());
            }
            position += piece.size();
        }
        return array;
    }

    private static BigInteger[] wide(Vector decimals) {
        return decimals instanceof LongVector longs
                ? Arrays.stream(longs.values(), 0, longs.size())
                        .mapToObj(BigInteger::valueOf)
                        .toArray(BigInteger[]::new)
                : ((WideDecimalVector) decimals).values();
    }

    private static boolean areMostlyCoded(List<Vector> pieces, int size) {
        return pieces.stream()
                        .filter(VectorCopies::isSmallerCoded)
                        .mapToInt(Vector::size)
                        .sum()
                > size / 2;
    }

    /** Whether its codes and its whole dictionary take no more than {@link Vector#bytes()} says. */
    private static boolean isSmallerCoded(Vector piece) {
        return piece.dictionary() instanceof BytesVector entries
                && entries.size() < piece.size()
                && entries.data().length + entries.bytes() + (long) Integer.BYTES * piece.size() <= piece.bytes();
    }

    /** The operators above still work once on each entry. A piece without a small dictionary gives an entry for each row. */
    private static Vector coded(Type type, int size, boolean @Nullable [] nulls, List<Vector> pieces) {
        List<Vector> dictionaries = new ArrayList<>();
        Map<Vector, Integer> firstCodes = new IdentityHashMap<>();
        int[] codes = new int[size];
        int entries = 0;
        int position = 0;
        for (Vector piece : pieces) {
            int[] own = isSmallerCoded(piece) ? piece.codes() : null;
            Vector dictionary = own == null ? piece : Objects.requireNonNull(piece.dictionary());
            if (firstCodes.putIfAbsent(dictionary, entries) == null) {
                dictionaries.add(dictionary);
                entries += dictionary.size();
            }
            int first = Objects.requireNonNull(firstCodes.get(dictionary));
            for (int row = 0; row < piece.size(); row++) {
                codes[position + row] = first + (own == null ? row : own[row]);
            }
            position += piece.size();
        }
        return Vector.coded(
                type,
                size,
                nulls,
                dictionaries.size() == 1 ? dictionaries.getFirst() : bytes(type, entries, null, dictionaries),
                codes);
    }

    private static Vector bytes(Type type, int size, boolean @Nullable [] nulls, List<Vector> pieces) {
        int[] starts = new int[size];
        int[] ends = new int[size];
        int used = 0;
        int position = 0;
        for (Vector piece : pieces) {
            for (int row = 0; row < piece.size(); row++) {
                starts[position] = used;
                used = Math.addExact(used, piece.isNull(row) ? 0 : ((BytesVector) piece).length(row));
                ends[position++] = used;
            }
        }
        byte[] data = new byte[used];
        position = 0;
        for (Vector piece : pieces) {
            copy((BytesVector) piece, data, starts, ends, position);
            position += piece.size();
        }
        return new BytesVector(type, size, nulls, data, starts, ends);
    }

    /** Values that lie end to end are copied together. */
    private static void copy(BytesVector piece, byte[] data, int[] starts, int[] ends, int first) {
        int row = 0;
        while (row < piece.size()) {
            int target = starts[first + row];
            int shift = piece.start(row) - target;
            do {
                row++;
            } while (row < piece.size() && piece.start(row) - starts[first + row] == shift);
            if (ends[first + row - 1] > target) {
                System.arraycopy(piece.data(), target + shift, data, target, ends[first + row - 1] - target);
            }
        }
    }

    private static Vector struct(Types.StructType type, int size, boolean @Nullable [] nulls, List<Vector> pieces) {
        List<Vector> fields = IntStream.range(0, type.fields().size())
                .mapToObj(field -> concatenate(
                        type.fields().get(field).type(),
                        pieces.stream()
                                .map(piece -> ((StructVector) piece).fields().get(field))
                                .toList()))
                .toList();
        return new StructVector(type, size, nulls, fields);
    }

    private static Vector list(Types.ListType type, int size, boolean @Nullable [] nulls, List<Vector> pieces) {
        Vector elements = children(type.elementType(), pieces, piece -> ((ListVector) piece).elements());
        return new ListVector(type, size, nulls, offsets(size, pieces), elements);
    }

    private static Vector map(Types.MapType type, int size, boolean @Nullable [] nulls, List<Vector> pieces) {
        Vector keys = children(type.keyType(), pieces, piece -> ((MapVector) piece).keys());
        Vector values = children(type.valueType(), pieces, piece -> ((MapVector) piece).values());
        return new MapVector(type, size, nulls, offsets(size, pieces), keys, values);
    }

    private static int[] offsets(int size, List<Vector> pieces) {
        int[] offsets = new int[size + 1];
        int position = 0;
        for (Vector piece : pieces) {
            int[] source = offsetsOf(piece);
            for (int row = 0; row < piece.size(); row++) {
                offsets[position + 1] = Math.addExact(offsets[position], source[row + 1] - source[row]);
                position++;
            }
        }
        return offsets;
    }

    private static Vector children(Type type, List<Vector> pieces, UnaryOperator<Vector> childOf) {
        List<Vector> children = new ArrayList<>();
        for (Vector piece : pieces) {
            int from = offsetsOf(piece)[0];
            int to = offsetsOf(piece)[piece.size()];
            Vector child = childOf.apply(piece);
            children.add(to - from == child.size() ? child : child.take(Vectors.range(from, to), to - from));
        }
        return concatenate(type, children);
    }

    /** Of a list or a map. */
    public static int[] offsetsOf(Vector collections) {
        return collections instanceof ListVector list ? list.offsets() : ((MapVector) collections).offsets();
    }
}
