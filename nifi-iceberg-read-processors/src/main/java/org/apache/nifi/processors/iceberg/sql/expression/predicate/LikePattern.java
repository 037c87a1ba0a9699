package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Utf8;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** A LIKE pattern that matches UTF-8 as it lies. It never backtracks: each piece between two % takes its first match. */
public final class LikePattern implements BytesPredicate.Matcher {
    private static final int ANY_CHARACTER = -1;
    private static final int NO_MATCH = -1;

    /** Bytes of work between two looks at the cancellation, for a long pattern on a long value. */
    private static final long LONG_WORK = 1 << 16;

    /** Most values have a shorter one. */
    private static final int SHORTEST_CLUE = 2;
    /** The search for it cannot be stopped, and may take its length times that of the values. */
    private static final int LONGEST_CLUE = 16;

    private final Piece[] pieces;
    private final Cancellation cancellation;

    private LikePattern(List<Piece> pieces, Cancellation cancellation) {
        this.pieces = pieces.toArray(Piece[]::new);
        this.cancellation = cancellation;
    }

    /** The operands are the value, the pattern and perhaps the escape character. */
    public static Expression compile(Call untyped) {
        Call call = untyped.converted(SqlTypes.toSql(Types.StringType.get(), true));
        Cancellation cancellation = call.environment().cancellation();
        Function<Arguments, LikePattern> pattern =
                row -> parse(row.text(1), row.has(2) ? row.text(2) : "", cancellation);
        if (call.operands().stream()
                .skip(1)
                .allMatch(operand -> operand instanceof Constant constant && !constant.isNull())) {
            List<Vector> constants = call.operands().stream()
                    .skip(1)
                    .map(operand -> ((Constant) operand).value())
                    .toList();
            Arguments row = new Arguments(constants);
            return parse(row.text(0), row.has(1) ? row.text(1) : "", cancellation)
                    .on(call.operand(0));
        }
        return call.rows(row -> {
            byte[] value = row.bytes(0);
            return pattern.apply(row).matches(value, 0, value.length);
        });
    }

    /** Whether a string has a part. */
    public static Expression containing(Expression value, byte[] part, Cancellation cancellation) {
        Piece none = new Piece(new int[0]);
        int[] units = IntStream.range(0, part.length)
                .map(index -> Byte.toUnsignedInt(part[index]))
                .toArray();
        return new LikePattern(List.of(none, new Piece(units), none), cancellation).on(value);
    }

    private Expression on(Expression value) {
        return ComparisonExpression.of(List.of(value), new BytesPredicate(this, clue()));
    }

    private static LikePattern parse(String pattern, String escape, Cancellation cancellation) {
        if (escape.codePointCount(0, escape.length()) > 1) {
            throw IcebergReadException.data(
                    "The ESCAPE of LIKE is one character, and not " + ValueErrors.quote(escape));
        }
        int escapeCharacter = escape.isEmpty() ? -1 : escape.codePointAt(0);
        List<Piece> pieces = new ArrayList<>();
        IntStream.Builder piece = IntStream.builder();
        for (PrimitiveIterator.OfInt characters = pattern.codePoints().iterator(); characters.hasNext(); ) {
            int character = characters.nextInt();
            boolean escaped = character == escapeCharacter;
            if (escaped && !characters.hasNext()) {
                throw IcebergReadException.data(
                        "The LIKE pattern " + ValueErrors.quote(pattern) + " ends in its escape character");
            }
            if (!escaped && character == '%') {
                pieces.add(new Piece(piece.build().toArray()));
                piece = IntStream.builder();
            } else if (!escaped && character == '_') {
                piece.add(ANY_CHARACTER);
            } else {
                for (byte unit : Character.toString(escaped ? characters.nextInt() : character)
                        .getBytes(StandardCharsets.UTF_8)) {
                    piece.add(Byte.toUnsignedInt(unit));
                }
            }
        }
        pieces.add(new Piece(piece.build().toArray()));
        return new LikePattern(pieces, cancellation);
    }

    /** The start of the longest piece that must be searched for. */
    private String clue() {
        int[] units = Arrays.stream(pieces, 1, Math.max(1, pieces.length - 1))
                .filter(piece -> piece.isExact)
                .map(piece -> piece.units)
                .max(Comparator.comparingInt(exact -> exact.length))
                .orElse(new int[0]);
        return units.length < SHORTEST_CLUE ? "" : new String(units, 0, Math.min(units.length, LONGEST_CLUE));
    }

    @Override
    public boolean matches(byte[] data, int start, int end) {
        int position = pieces[0].matchAt(data, start, end);
        if (pieces.length == 1) {
            return position == end;
        }
        for (int i = 1; i < pieces.length - 1 && position != NO_MATCH; i++) {
            position = find(pieces[i], data, position, end);
        }
        return position != NO_MATCH && pieces[pieces.length - 1].endsAt(data, position, end);
    }

    /** The end of the piece's first match. */
    private int find(Piece piece, byte[] data, int start, int end) {
        int length = piece.units.length;
        boolean slow = (long) length * (end - start) > LONG_WORK;
        int position = start;
        while (position + length <= end) {
            if (slow) {
                cancellation.check();
            }
            boolean possible = !piece.isExact || (data[position + length - 1] & 0xFF) == piece.units[length - 1];
            int matchEnd = possible ? piece.matchAt(data, position, end) : NO_MATCH;
            if (matchEnd != NO_MATCH) {
                return matchEnd;
            }
            position = piece.isExact
                    ? position + piece.skips[data[position + length - 1] & 0xFF]
                    : Utf8.forward(data, position, end, 1);
        }
        return NO_MATCH;
    }

    /** Bytes and single-character wildcards. */
    private static final class Piece {
        private static final byte[] NO_SKIPS = {};

        final int[] units;
        final boolean isExact;

        /** For a piece without wildcards: how far to move on, by the byte under its last (Horspool's search). */
        final byte[] skips;

        Piece(int[] units) {
            this.units = units;
            isExact = units.length > 0 && Arrays.stream(units).noneMatch(unit -> unit == ANY_CHARACTER);
            skips = isExact ? new byte[1 << Byte.SIZE] : NO_SKIPS;
            Arrays.fill(skips, (byte) Math.min(units.length, Byte.MAX_VALUE));
            for (int i = 0; isExact && i < units.length - 1; i++) {
                skips[units[i]] = (byte) Math.min(units.length - 1 - i, Byte.MAX_VALUE);
            }
        }

        int matchAt(byte[] data, int start, int end) {
            int position = start;
            for (int unit : units) {
                if (position == end || (unit != ANY_CHARACTER && (data[position] & 0xFF) != unit)) {
                    return NO_MATCH;
                }
                position = unit == ANY_CHARACTER ? Utf8.forward(data, position, end, 1) : position + 1;
            }
            return position;
        }

        boolean endsAt(byte[] data, int start, int end) {
            int position = end;
            for (int i = units.length - 1; i >= 0; i--) {
                if (position == start || (units[i] != ANY_CHARACTER && (data[position - 1] & 0xFF) != units[i])) {
                    return false;
                }
                position = units[i] == ANY_CHARACTER ? Utf8.backward(data, start, position, 1) : position - 1;
            }
            return true;
        }
    }
}
