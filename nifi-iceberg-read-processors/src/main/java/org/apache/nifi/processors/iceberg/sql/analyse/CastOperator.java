package org.apache.nifi.processors.iceberg.sql.analyse;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlCastFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;

/** CAST and TRY_CAST as the validator sees them: they take what {@link Casts} can convert. */
final class CastOperator extends SqlCastFunction {
    static final CastOperator CAST = new CastOperator("CAST", SqlKind.CAST);
    static final CastOperator TRY_CAST = new CastOperator("TRY_CAST", SqlKind.SAFE_CAST);

    private CastOperator(String name, SqlKind kind) {
        super(name, kind);
    }

    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        constructArgTypeList(validator, scope, call, call.getOperandList(), false);
        return validateOperands(validator, scope, call);
    }

    @Override
    public boolean checkOperandTypes(SqlCallBinding binding, boolean throwOnFailure) {
        RelDataType from = binding.getOperandType(0);
        RelDataType to = binding.getOperandType(1);
        SqlParserPos position = binding.getCall().getParserPosition();
        if (SqlTypeUtil.isDecimal(to) && to.getScale() > to.getPrecision()) {
            throw SqlErrors.refusal(position, "The scale of " + to + " is more than its precision");
        }
        if (!Casts.exists(from, to)) {
            throw SqlErrors.refusal(position, "Cannot cast " + from + " to " + to);
        }
        return true;
    }
}
