package org.apache.nifi.processors.iceberg.sql.function.definition;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Collects what makes a {@link ScalarFunction}. */
public final class FunctionDefinition {
    /** Gives a call in one of Calcite's own operators, which its optimiser understands, or null to keep this function. */
    @FunctionalInterface
    public interface Lowering {
        @Nullable
        RexNode lower(RexBuilder builder, RelDataType type, List<RexNode> operands);
    }

    public final List<String> names;
    final List<OperandKind> operands = new ArrayList<>();
    public final List<LambdaParameter> lambdaParameters = new ArrayList<>();
    int required;
    boolean isOverload;
    boolean repeatsLast;
    boolean isDeterministic = true;
    boolean readsClock;
    boolean isNullOnlyForNull;
    Function<Signature, @Nullable RelDataType> result = signature -> signature.get(0);
    public Lowering lowering = (builder, type, arguments) -> null;

    private FunctionDefinition(List<String> names) {
        this.names = names;
    }

    /** Plans and errors use the first name. The result has the type of the first operand, unless told otherwise. */
    public static FunctionDefinition function(String... names) {
        return new FunctionDefinition(List.of(names));
    }

    public FunctionDefinition takes(OperandKind... kinds) {
        required = kinds.length;
        return optionally(kinds);
    }

    public FunctionDefinition optionally(OperandKind... kinds) {
        operands.addAll(List.of(kinds));
        return this;
    }

    /** The last operand is a lambda, which may leave out all but the first of these. */
    public FunctionDefinition binds(LambdaParameter... parameters) {
        lambdaParameters.addAll(List.of(parameters));
        required++;
        return optionally(OperandKind.ANY);
    }

    /** It takes the calls that fit it from the other function of its name. */
    public FunctionDefinition overload() {
        isOverload = true;
        return this;
    }

    public FunctionDefinition andMore() {
        repeatsLast = true;
        return this;
    }

    public FunctionDefinition returns(SqlTypeName name) {
        return returns(signature -> SqlTypes.FACTORY.createSqlType(name));
    }

    /** The rule gives null for operands that do not go together. */
    public FunctionDefinition returns(Function<Signature, @Nullable RelDataType> rule) {
        result = rule;
        return this;
    }

    public FunctionDefinition returnsListOfText() {
        return returns(signature -> SqlTypes.toSql(Types.ListType.ofOptional(1, Types.StringType.get()), true));
    }

    public FunctionDefinition nullOnlyForNull() {
        isNullOnlyForNull = true;
        return this;
    }

    public FunctionDefinition random() {
        isDeterministic = false;
        return this;
    }

    public FunctionDefinition ofTheClock() {
        readsClock = true;
        return this;
    }

    public FunctionDefinition lowered(Lowering newLowering) {
        lowering = newLowering;
        return this;
    }

    public ScalarFunction as(Function<Call, Expression> compiler) {
        return new ScalarFunction(this, compiler, null, null);
    }

    public ScalarFunction byRow(Function<Arguments, @Nullable Object> function) {
        return as(call -> call.rows(function));
    }
}
