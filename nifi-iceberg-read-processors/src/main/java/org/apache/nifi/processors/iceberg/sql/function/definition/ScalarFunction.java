package org.apache.nifi.processors.iceberg.sql.function.definition;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperandCountRange;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlOperandTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** A function or an operator of this package: what the validator asks of it, and how it is compiled. */
public final class ScalarFunction extends SqlFunction implements NamedFunction {
    private final FunctionDefinition definition;
    private final Function<Call, Expression> compiler;

    private final @Nullable ManualLine manual;
    private final @Nullable ScalarFunction overload;

    ScalarFunction(
            FunctionDefinition definition,
            Function<Call, Expression> compiler,
            @Nullable ManualLine manual,
            @Nullable ScalarFunction overload) {
        super(definition.names.getFirst(), SqlKind.OTHER_FUNCTION, null, null, null, SqlFunctionCategory.SYSTEM);
        this.definition = definition;
        this.compiler = compiler;
        this.manual = manual;
        this.overload = overload;
    }

    public ScalarFunction described(String arguments, String result) {
        return new ScalarFunction(definition, compiler, new ManualLine(arguments, result), overload);
    }

    /** One function in the place of two that have the same name. */
    public ScalarFunction overloaded(ScalarFunction other) {
        if (definition.isOverload == other.definition.isOverload) {
            throw new IllegalStateException(getName() + " is defined twice");
        }
        return definition.isOverload ? other.overloaded(this) : new ScalarFunction(definition, compiler, manual, other);
    }

    @Override
    public List<String> names() {
        return definition.names;
    }

    @Override
    public @Nullable ManualLine manual() {
        return manual;
    }

    /** A NULL or a parameter never chooses the overload. */
    private ScalarFunction chosenFor(List<RelDataType> given) {
        ScalarFunction other = overload;
        return other != null
                        && other.convert(given) != null
                        && IntStream.range(0, given.size())
                                .allMatch(index -> !CommonTypes.isNull(given.get(index))
                                        || other.operandAt(index) == OperandKind.ANY
                                        || other.operandAt(index) == OperandKind.TEXT)
                ? other
                : this;
    }

    public FunctionDefinition definition() {
        return definition;
    }

    /** Null past the last operand. */
    public @Nullable OperandKind operandAt(int index) {
        List<OperandKind> operands = definition.operands;
        return index < operands.size() ? operands.get(index) : definition.repeatsLast ? operands.getLast() : null;
    }

    public Expression compile(Call call) {
        List<RelDataType> given =
                call.operands().stream().map(operand -> operand.sqlType).toList();
        ScalarFunction chosen = chosenFor(given);
        List<RelDataType> types = Objects.requireNonNull(chosen.convert(given));
        return chosen.compiler.apply(call.with(IntStream.range(0, types.size())
                .mapToObj(i -> call.convert(i, types.get(i)))
                .toList()));
    }

    /** Null if the function does not take these. */
    private @Nullable List<RelDataType> convert(List<RelDataType> given) {
        RelDataType firstKnown = given.stream()
                .filter(type -> !CommonTypes.isNull(type))
                .findFirst()
                .orElse(SqlTypes.FACTORY.createSqlType(SqlTypeName.VARCHAR));
        List<RelDataType> converted = new ArrayList<>();
        for (RelDataType type : given) {
            OperandKind operand = operandAt(converted.size());
            RelDataType taken = operand == null
                    ? null
                    : CommonTypes.isNull(type) ? operand.standard(firstKnown) : operand.convert(type);
            if (taken == null) {
                return null;
            }
            converted.add(taken);
        }
        return converted.size() < definition.required ? null : converted;
    }

    /** The call already names this function, so there is nothing to look up. */
    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        constructArgTypeList(validator, scope, call, call.getOperandList(), false);
        return validateOperands(validator, scope, call);
    }

    @Override
    public SqlOperandCountRange getOperandCountRange() {
        return SqlOperandCountRanges.any();
    }

    /** {@link #inferReturnType} refuses what is wrong. */
    @Override
    public boolean checkOperandTypes(SqlCallBinding binding, boolean throwOnFailure) {
        return true;
    }

    @Override
    public RelDataType inferReturnType(SqlOperatorBinding binding) {
        List<RelDataType> given = binding.collectOperandTypes();
        ScalarFunction chosen = chosenFor(given);
        List<RelDataType> types = chosen.convert(given);
        RelDataType type = types == null ? null : chosen.definition.result.apply(new Signature(types, binding));
        if (type == null) {
            throw new Signature(given, binding)
                    .refusal("Cannot apply " + getName() + " to " + describe(given) + usage());
        }
        boolean nullable = !definition.isNullOnlyForNull
                || given.stream().anyMatch(operand -> operand.isNullable() || CommonTypes.isNull(operand));
        return SqlTypes.FACTORY.createTypeWithNullability(type, nullable);
    }

    private static String describe(List<RelDataType> types) {
        return types.stream()
                .map(type -> SqlTypeUtil.isCharacter(type) ? "VARCHAR" : type.toString())
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private String usage() {
        List<OperandKind> operands = definition.operands;
        if (operands.contains(OperandKind.ANY) || operands.contains(OperandKind.TERM)) {
            return "";
        }
        return IntStream.range(0, operands.size())
                .mapToObj(i -> String.format(
                        i < definition.required ? "%s" : "[%s]",
                        operands.get(i).name().toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining(", ", ". It takes (", definition.repeatsLast ? ", ...)" : ")"));
    }

    @Override
    public SqlOperandTypeInference getOperandTypeInference() {
        return (binding, returnType, operandTypes) -> {
            // A call that is wrong is refused here for what it is, before its parameters are for having no type.
            inferReturnType(binding);
            List<RelDataType> given = binding.collectOperandTypes();
            Objects.requireNonNull(chosenFor(given).convert(given)).toArray(operandTypes);
        };
    }

    @Override
    public boolean isDeterministic() {
        return definition.isDeterministic;
    }

    @Override
    public boolean isDynamicFunction() {
        return definition.readsClock || !definition.isDeterministic;
    }
}
