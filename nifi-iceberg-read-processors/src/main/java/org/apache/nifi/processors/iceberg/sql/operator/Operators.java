package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Expressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Run;

final class Operators {
    Operators(Run run, Expressions expressions, Function<RelNode, ScanNode> scans) {}

    Operator of(RelNode node) {
        throw new UnsupportedOperationException();
    }
}
