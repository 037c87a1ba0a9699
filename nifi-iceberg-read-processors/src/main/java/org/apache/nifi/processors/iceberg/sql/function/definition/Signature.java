package org.apache.nifi.processors.iceberg.sql.function.definition;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.sql.expression.DatePart;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.jspecify.annotations.Nullable;

/** The operands of one call, in the types that its function has them converted to. */
public record Signature(List<RelDataType> types, SqlOperatorBinding binding) {
    public RelDataType get(int index) {
        return types.get(index);
    }

    public DatePart unit(int index) {
        return DatePart.valueOf(Objects.requireNonNull(binding.getOperandLiteralValue(index, String.class)));
    }

    public @Nullable BigDecimal literalNumber(int index) {
        return binding.isOperandLiteral(index, false) && SqlTypeUtil.isExactNumeric(binding.getOperandType(index))
                ? binding.getOperandLiteralValue(index, BigDecimal.class)
                : null;
    }

    /** The type that holds all the operands. */
    public @Nullable RelDataType common() {
        RelDataType common = types.getFirst();
        for (int i = 1; i < types.size() && common != null; i++) {
            common = CommonTypes.forAlternatives(common, types.get(i));
        }
        return common;
    }

    /** Empty for anything but a string's literal. */
    public String text(int index) {
        return binding.isOperandLiteral(index, false) && SqlTypeUtil.isCharacter(binding.getOperandType(index))
                ? Objects.requireNonNullElse(binding.getOperandLiteralValue(index, String.class), "")
                : "";
    }

    public CalciteContextException refusal(String message) {
        return SqlErrors.refusal(
                binding instanceof SqlCallBinding call ? call.getCall().getParserPosition() : SqlParserPos.ZERO,
                message);
    }
}
