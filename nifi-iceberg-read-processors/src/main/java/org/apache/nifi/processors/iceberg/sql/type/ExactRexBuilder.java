package org.apache.nifi.processors.iceberg.sql.type;

import java.text.CollationKey;
import java.text.Collator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.apache.iceberg.types.Comparators;
import org.jspecify.annotations.Nullable;

/** Leaves each cast that could change a literal to the expression compiler, and orders literals as rows are ordered. */
final class ExactRexBuilder extends RexBuilder {
    private static final SqlCollation BY_CODE_POINT = new SqlCollation(SqlCollation.Coercibility.IMPLICIT) {
        @Override
        public Collator getCollator() {
            return new CodePointCollator();
        }
    };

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

    /** Between numbers and between strings, Calcite itself checks that the value fits. */
    private static boolean keepsValue(RexLiteral literal, RelDataType to) {
        RelDataType from = literal.getType();
        return literal.isNull()
                || (SqlTypeUtil.isExactNumeric(from) && SqlTypeUtil.isExactNumeric(to))
                || (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isCharacter(to))
                || (SqlTypeUtil.isBinary(from) && SqlTypeUtil.isBinary(to))
                || (from.getSqlTypeName() == to.getSqlTypeName() && from.getPrecision() <= to.getPrecision());
    }

    @Override
    @SuppressWarnings("rawtypes")
    protected RexLiteral makeLiteral(@Nullable Comparable value, RelDataType type, SqlTypeName name) {
        if (value instanceof NlsString text) {
            return super.makeLiteral(new NlsString(text.getValue(), "UTF-8", BY_CODE_POINT), type, name);
        }
        return super.makeLiteral(value, type, name);
    }

    private static final class CodePointCollator extends Collator {
        @Override
        public int compare(String left, String right) {
            return Comparators.charSequences().compare(left, right);
        }

        @Override
        public CollationKey getCollationKey(String text) {
            throw new UnsupportedOperationException("Literals are compared directly");
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof CodePointCollator;
        }

        @Override
        public int hashCode() {
            return CodePointCollator.class.hashCode();
        }
    }
}
