package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Collects what makes a {@link ScalarFunction}. */
final class Definition {
    /** Gives a call in one of Calcite's own operators, which its optimiser understands, or null to keep this function. */
    @FunctionalInterface
    interface Lowering {
        @Nullable
        RexNode lower(RexBuilder builder, RelDataType type, List<RexNode> operands);
    }

    final List<String> names;
    final List<Operand> operands = new ArrayList<>();
    int required;
    boolean repeatsLast;
    boolean isDeterministic = true;
    boolean readsClock;
    boolean isNullOnlyForNull;
    Function<Signature, @Nullable RelDataType> result = signature -> signature.get(0);
    Lowering lowering = (builder, type, arguments) -> null;

    private Definition(List<String> names) {
        this.names = names;
    }

    /** Plans and errors use the first name. The result has the type of the first operand, unless told otherwise. */
    static Definition function(String... names) {
        return new Definition(List.of(names));
    }

    Definition takes(Operand... kinds) {
        required = kinds.length;
        return optionally(kinds);
    }

    Definition optionally(Operand... kinds) {
        operands.addAll(List.of(kinds));
        return this;
    }

    Definition andMore() {
        repeatsLast = true;
        return this;
    }

    Definition returns(SqlTypeName name) {
        return returns(signature -> SqlTypes.FACTORY.createSqlType(name));
    }

    /** The rule gives null for operands that do not go together. */
    Definition returns(Function<Signature, @Nullable RelDataType> rule) {
        result = rule;
        return this;
    }

    Definition returnsListOfText() {
        return returns(signature -> SqlTypes.toSql(Types.ListType.ofOptional(1, Types.StringType.get()), true));
    }

    Definition nullOnlyForNull() {
        isNullOnlyForNull = true;
        return this;
    }

    Definition random() {
        isDeterministic = false;
        return this;
    }

    Definition ofTheClock() {
        readsClock = true;
        return this;
    }

    Definition lowered(Lowering newLowering) {
        lowering = newLowering;
        return this;
    }

    ScalarFunction as(Function<Call, Node> compiler) {
        return new ScalarFunction(this, compiler);
    }

    ScalarFunction byRow(Function<Arguments, @Nullable Object> function) {
        return as(call -> call.rows(function));
    }
}
