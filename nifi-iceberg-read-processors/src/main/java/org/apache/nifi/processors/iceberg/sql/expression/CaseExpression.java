package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.Int128;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.jspecify.annotations.Nullable;

/** CASE and COALESCE. A branch is evaluated only for the rows that reach it. */
public final class CaseExpression extends Expression {
    /** The rows that a branch has won, and their values in that order. */
    record Part(int branch, SelectionVector rows, Vector values) {}

    /** One fewer than the branches; none for COALESCE, where a branch wins the rows in which it is not NULL. */
    private final List<Expression> conditions;

    private final List<Expression> branches;

    private final DictionaryMerge bytes;

    private CaseExpression(RelDataType sqlType, List<Expression> conditions, List<Expression> branches) {
        super(sqlType);
        this.conditions = conditions;
        this.branches = branches;
        this.bytes = new DictionaryMerge(type, branches.size());
    }

    /** The operands are pairs of a condition and a value, and then the value for all other rows. */
    public static Expression ofCase(Call call) {
        List<Expression> conditions = new ArrayList<>();
        List<Expression> branches = new ArrayList<>();
        int last = call.operands().size() - 1;
        for (int i = 0; i < last; i += 2) {
            conditions.add(call.operand(i));
            branches.add(call.convert(i + 1, call.sqlType()));
        }
        branches.add(call.convert(last, call.sqlType()));
        return Constant.folded(new CaseExpression(call.sqlType(), conditions, branches), call.operands());
    }

    public static Expression ofCoalesce(Call call) {
        return Constant.folded(
                new CaseExpression(
                        call.sqlType(),
                        List.of(),
                        call.converted(call.sqlType()).operands()),
                call.operands());
    }

    @Override
    public Vector compute(EvaluationRows frame) {
        List<Part> parts = new ArrayList<>();
        SelectionVector open = SelectionVector.all(frame.size());
        int last = branches.size() - 1;
        Part latest = null;
        for (int branch = 0; branch <= last; branch++) {
            if (latest != null && latest.rows.count() == open.count()) {
                break;
            }
            if (branch == last
                    && !parts.isEmpty()
                    && isReady(branches.getLast())
                    && areLongs(parts)
                    && frame.get(branches.getLast()) instanceof LongVector otherwise) {
                return laidOver(otherwise, parts);
            }
            open = latest == null ? open : open.minus(latest.rows);
            latest = evaluate(branch, frame, open);
            if (latest != null) {
                parts.add(latest);
            }
        }
        return parts.size() == 1 ? parts.getFirst().values : merge(parts, frame.size());
    }

    /** Whether it has a value for every row at no cost, so that nobody need find out which rows are left for it. */
    private static boolean isReady(Expression branch) {
        return branch instanceof Constant || branch instanceof Column;
    }

    private static boolean areLongs(List<Part> parts) {
        return parts.stream().allMatch(part -> part.values instanceof LongVector);
    }

    private Vector laidOver(LongVector otherwise, List<Part> parts) {
        int size = otherwise.size();
        long[] merged = scatter(parts, Arrays.copyOf(otherwise.values(), size));
        boolean[] given = otherwise.nulls();
        if (given == null) {
            return new LongVector(type, size, mergeNulls(parts, size), merged);
        }
        boolean[] nulls = Arrays.copyOf(given, size);
        for (Part part : parts) {
            int[] rows = part.rows.rows();
            for (int i = 0; i < part.rows.count(); i++) {
                nulls[rows[i]] = part.values.isNull(i);
            }
        }
        return new LongVector(type, size, nulls, merged);
    }

    private static long[] scatter(List<Part> parts, long[] merged) {
        for (Part part : parts) {
            int[] rows = part.rows.rows();
            long[] values = ((LongVector) part.values).values();
            for (int i = 0; i < part.rows.count(); i++) {
                merged[rows[i]] = values[i];
            }
        }
        return merged;
    }

    private @Nullable Part evaluate(int branch, EvaluationRows frame, SelectionVector open) {
        Expression value = branches.get(branch);
        if (branch == branches.size() - 1) {
            return new Part(branch, open, frame.narrow(open).get(value));
        }
        if (conditions.isEmpty()) {
            Vector values = frame.narrow(open).get(value);
            SelectionVector known = SelectionVector.all(open.count()).withoutNulls(values);
            Vector won = known.count() == open.count() ? values : values.take(known.rows(), known.count());
            return known.count() == 0 ? null : new Part(branch, open.pick(known), won);
        }
        SelectionVector won = conditions.get(branch).select(frame, open, true);
        return won.count() == 0 ? null : new Part(branch, won, frame.narrow(won).get(value));
    }

    private Vector merge(List<Part> parts, int size) {
        Vector coded = bytes.merge(parts, size);
        if (coded != null) {
            return coded;
        }
        if (!parts.isEmpty() && areLongs(parts)) {
            return new LongVector(type, size, mergeNulls(parts, size), scatter(parts, new long[size]));
        }
        if (type.typeId() == Type.TypeID.DECIMAL) {
            return mergeWide(parts, size);
        }
        if (!parts.isEmpty() && parts.getFirst().values instanceof DoubleVector) {
            double[] merged = new double[size];
            for (Part part : parts) {
                int[] rows = part.rows.rows();
                double[] values = ((DoubleVector) part.values).values();
                for (int i = 0; i < part.rows.count(); i++) {
                    merged[rows[i]] = values[i];
                }
            }
            return new DoubleVector(type, size, mergeNulls(parts, size), merged);
        }
        return mergeAny(parts, size);
    }

    private Vector mergeWide(List<Part> parts, int size) {
        long[] words = new long[2 * size];
        Int128 number = new Int128();
        for (Part part : parts) {
            int[] rows = part.rows.rows();
            for (int i = 0; i < part.rows.count(); i++) {
                WideNumbers.read(part.values, i, number);
                words[2 * rows[i]] = number.high();
                words[2 * rows[i] + 1] = number.low();
            }
        }
        return WideNumbers.narrowest(type, size, mergeNulls(parts, size), words);
    }

    private Vector mergeAny(List<Part> parts, int size) {
        VectorBuilder joined = VectorBuilder.of(type, size);
        int[] positions = new int[size];
        for (Part part : parts) {
            for (int i = 0; i < part.rows.count(); i++) {
                positions[part.rows.rows()[i]] = joined.size();
                joined.append(part.values, i);
                ValueErrors.checkBatchBytes(conditions.isEmpty() ? "COALESCE" : "CASE", joined.bytes());
            }
        }
        return joined.build().take(positions, size);
    }

    static boolean @Nullable [] mergeNulls(List<Part> parts, int size) {
        boolean[] merged = null;
        for (Part part : parts) {
            boolean[] nulls = part.values.nulls();
            if (nulls != null) {
                merged = merged == null ? new boolean[size] : merged;
                for (int i = 0; i < part.rows.count(); i++) {
                    merged[part.rows.rows()[i]] = nulls[i];
                }
            }
        }
        return merged;
    }
}
