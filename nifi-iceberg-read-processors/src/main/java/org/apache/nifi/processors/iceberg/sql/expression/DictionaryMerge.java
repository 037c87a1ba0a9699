package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.PerThread;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.jspecify.annotations.Nullable;

/** Merges branches that all have dictionaries into one that has, so that grouping and further tests work on codes. */
final class DictionaryMerge {
    private static final int MOST_ENTRIES = Batch.PREFERRED_ROWS;
    private static final int MOST_BYTES = 1 << 18;

    private final Type type;
    private final int branches;
    private final PerThread<Joined> latest = new PerThread<>();

    /**
     * @param sources each branch's dictionary, where one has been seen
     * @param offsets where each of them starts among the entries
     */
    private record Joined(@Nullable Vector[] sources, int[] offsets, BytesVector entries) {}

    DictionaryMerge(Type type, int branches) {
        this.type = type;
        this.branches = branches;
    }

    /** Null unless all parts are bytes with small dictionaries. */
    @Nullable
    Vector merge(List<CaseExpression.Part> parts, int size) {
        Joined joined = parts.isEmpty() ? null : covering(parts);
        if (joined == null) {
            return null;
        }
        int[] codes = new int[size];
        for (CaseExpression.Part part : parts) {
            int[] own = part.values().codes();
            int[] rows = part.rows().rows();
            int offset = joined.offsets()[part.branch()];
            for (int i = 0; own != null && i < part.rows().count(); i++) {
                codes[rows[i]] = offset + own[i];
            }
        }
        return new BytesVector(type, size, CaseExpression.mergeNulls(parts, size), joined.entries(), codes);
    }

    private @Nullable Joined covering(List<CaseExpression.Part> parts) {
        Joined before = latest.get();
        @Nullable
        Vector[] sources =
                before == null ? new Vector[branches] : before.sources().clone();
        for (CaseExpression.Part part : parts) {
            if (!(part.values() instanceof BytesVector values) || (values.dictionary() == null && !isAllNull(values))) {
                return null;
            }
            if (values.dictionary() != null) {
                sources[part.branch()] = values.dictionary();
            }
        }
        if (before != null && Arrays.equals(sources, before.sources())) {
            return before;
        }
        Joined joined = join(sources);
        if (joined != null) {
            latest.set(joined);
        }
        return joined;
    }

    private static boolean isAllNull(Vector values) {
        return IntStream.range(0, values.size()).allMatch(values::isNull);
    }

    /** The first entry is for rows that have no code. A constant may have any size, as rows would each copy it. */
    private @Nullable Joined join(@Nullable Vector[] sources) {
        List<Vector> seen = Arrays.stream(sources).filter(Objects::nonNull).toList();
        if (seen.stream().mapToLong(Vector::size).sum() > MOST_ENTRIES
                || seen.stream()
                                .filter(source -> source.size() > 1)
                                .mapToLong(Vector::bytes)
                                .sum()
                        > MOST_BYTES) {
            return null;
        }
        VectorBuilder entries = VectorBuilder.of(Types.BinaryType.get(), branches);
        entries.append(new byte[0]);
        int[] offsets = new int[branches];
        for (int branch = 0; branch < branches; branch++) {
            offsets[branch] = entries.size();
            Vector source = sources[branch];
            for (int entry = 0; source != null && entry < source.size(); entry++) {
                entries.append(source, entry);
            }
        }
        return new Joined(sources, offsets, (BytesVector) entries.build());
    }
}
