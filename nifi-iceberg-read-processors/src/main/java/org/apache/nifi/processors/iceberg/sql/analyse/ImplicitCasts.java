package org.apache.nifi.processors.iceberg.sql.analyse;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.jspecify.annotations.Nullable;

/** Has the validator take its common types from {@link CommonTypes}. */
final class ImplicitCasts extends TypeCoercionImpl {
    ImplicitCasts(RelDataTypeFactory factory, SqlValidator validator) {
        super(factory, validator);
    }

    @Override
    public @Nullable RelDataType commonTypeForBinaryComparison(
            @Nullable RelDataType left, @Nullable RelDataType right) {
        return left != null && right != null && (SqlTypeUtil.isAtomic(left) || SqlTypeUtil.isAtomic(right))
                ? CommonTypes.coercingText(left, right)
                : null;
    }

    @Override
    public @Nullable RelDataType getWiderTypeForTwo(
            @Nullable RelDataType left, @Nullable RelDataType right, boolean toText) {
        return left == null || right == null ? null : CommonTypes.forAlternatives(left, right);
    }

    /** Calcite would cut the string to the digits of the other side. */
    @Override
    protected boolean dateTimeStringEquality(SqlCallBinding binding, RelDataType left, RelDataType right) {
        return false;
    }

    /** Calcite would have TRUE equal every number but 0. */
    @Override
    protected boolean booleanEquality(SqlCallBinding binding, RelDataType left, RelDataType right) {
        return false;
    }
}
