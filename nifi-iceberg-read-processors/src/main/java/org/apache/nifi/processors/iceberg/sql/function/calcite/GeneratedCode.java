package org.apache.nifi.processors.iceberg.sql.function.calcite;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexExecutorImpl;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Calcite's code for one operator, compiled on first use. Values reach it only as inputs, never as part of the code. */
final class GeneratedCode {
    /** The name under which the generated code asks for its row. */
    private static final String INPUT = "inputRecord";

    private final SqlOperator operator;
    private final List<RelDataType> operands;
    private volatile @Nullable Function<DataContext, @Nullable Object> compiled;

    GeneratedCode(SqlOperator operator, List<RelDataType> operands) {
        this.operator = operator;
        this.operands = operands;
    }

    /** Safe for several threads. */
    @Nullable
    Object apply(Object[] values) {
        Function<DataContext, @Nullable Object> code = compiled == null ? compile() : compiled;
        try {
            return code.apply(DataContexts.of(name -> name.equals(INPUT) ? values : null));
        } catch (RuntimeException failure) {
            throw new IcebergReadException(
                    ErrorKind.DATA,
                    operator.getName() + " failed: " + Failures.explain(failure).getMessage(),
                    failure);
        }
    }

    private Function<DataContext, @Nullable Object> compile() {
        RelDataType row = SqlTypes.FACTORY.createStructType(
                operands,
                IntStream.range(0, operands.size())
                        .mapToObj(index -> "_" + index)
                        .toList());
        RexNode call = SqlTypes.REX_BUILDER.makeCall(operator, SqlTypes.REX_BUILDER.identityProjects(row));
        Function1<DataContext, @Nullable Object @Nullable []> function = RexExecutorImpl.getExecutable(
                        SqlTypes.REX_BUILDER, List.of(call), row)
                .getFunction();
        Function<DataContext, @Nullable Object> code = input -> Objects.requireNonNull(function.apply(input))[0];
        compiled = code;
        return code;
    }
}
