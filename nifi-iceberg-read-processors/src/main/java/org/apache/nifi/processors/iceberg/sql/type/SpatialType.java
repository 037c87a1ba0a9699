package org.apache.nifi.processors.iceberg.sql.type;

import org.apache.calcite.sql.type.AbstractSqlType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.iceberg.types.Type;

/** A geometry or a geography. SQL only passes it on, so the type just remembers Iceberg's, with its reference system. */
final class SpatialType extends AbstractSqlType {
    private final Type icebergType;

    SpatialType(Type icebergType, boolean nullable) {
        super(SqlTypeName.GEOMETRY, nullable, null);
        this.icebergType = icebergType;
        computeDigest();
    }

    Type icebergType() {
        return icebergType;
    }

    @Override
    protected void generateTypeString(StringBuilder text, boolean withDetail) {
        text.append(icebergType);
    }
}
