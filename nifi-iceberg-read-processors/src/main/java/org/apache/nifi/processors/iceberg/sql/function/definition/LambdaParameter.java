package org.apache.nifi.processors.iceberg.sql.function.definition;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** What a function gives to one parameter of its lambda: a part of one of its other operands. */
public record LambdaParameter(int operand, Part part) {
    public enum Part {
        ELEMENT,
        POSITION,
        KEY,
        VALUE,
        WHOLE;

        /** Null if the operand has no such part. */
        public @Nullable RelDataType typeIn(RelDataType operand) {
            return switch (this) {
                case ELEMENT -> operand.getComponentType();
                case POSITION -> SqlTypes.FACTORY.createSqlType(SqlTypeName.INTEGER);
                case KEY -> operand.getKeyType();
                case VALUE -> operand.getValueType();
                case WHOLE -> operand;
            };
        }
    }
}
