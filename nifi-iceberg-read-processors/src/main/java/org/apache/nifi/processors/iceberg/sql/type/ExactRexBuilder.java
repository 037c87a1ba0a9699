package org.apache.nifi.processors.iceberg.sql.type;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Leaves each cast that could change a value to the expression compiler. */
final class ExactRexBuilder extends RexBuilder {
    ExactRexBuilder(RelDataTypeFactory factory) {
        super(factory);
    }

    @Override
    public RexNode makeCast(
            SqlParserPos position,
            RelDataType type,
            RexNode value,
            boolean matchNullability,
            boolean safe,
            RexLiteral format) {
        return value instanceof RexLiteral literal && keepsValue(literal, type)
                ? super.makeCast(position, type, value, matchNullability, safe, format)
                : makeAbstractCast(position, type, value, safe, format);
    }

    /** Between exact numbers and between strings, Calcite itself checks that the value fits. */
    private static boolean keepsValue(RexLiteral literal, RelDataType to) {
        RelDataType from = literal.getType();
        return literal.isNull()
                || (SqlTypeUtil.isExactNumeric(from) && SqlTypeUtil.isExactNumeric(to))
                || (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isCharacter(to));
    }
}
