package org.apache.nifi.processors.iceberg.sql.operator.join;

import org.apache.calcite.rel.core.JoinRelType;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Which rows a join gives, in terms of the side that streams (the probe) and the side that is kept (the build). */
record JoinShape(boolean pairs, Alone probe, Alone build) {
    /** The rows of one side that come out without a partner. */
    enum Alone {
        NONE,
        MATCHED,
        UNMATCHED;

        boolean includes(boolean matched) {
            return this == (matched ? MATCHED : UNMATCHED);
        }
    }

    static JoinShape of(JoinRelType type, boolean buildLeft) {
        JoinShape shape =
                switch (type) {
                    case INNER -> new JoinShape(true, Alone.NONE, Alone.NONE);
                    case LEFT -> new JoinShape(true, Alone.UNMATCHED, Alone.NONE);
                    case RIGHT -> new JoinShape(true, Alone.NONE, Alone.UNMATCHED);
                    case FULL -> new JoinShape(true, Alone.UNMATCHED, Alone.UNMATCHED);
                    case SEMI -> new JoinShape(false, Alone.MATCHED, Alone.NONE);
                    case ANTI -> new JoinShape(false, Alone.UNMATCHED, Alone.NONE);
                    default -> throw IcebergReadException.unsupported("The join type " + type + " is not supported");
                };
        return buildLeft ? new JoinShape(shape.pairs, shape.build, shape.probe) : shape;
    }
}
