package org.apache.nifi.processors.iceberg.sql.operator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Set {@code operator.queries} for more queries of each kind, and {@code operator.seed} for the first. */
@ExtendWith(SideBySide.Resolver.class)
class RandomOperatorTest {
    @Test
    void joinsMatchDuckDb(SideBySide engines) {
        engines.assertSameForSeeds(random -> new RandomOperatorSql(random).join(), false);
    }

    @Test
    void aggregatesMatchDuckDb(SideBySide engines) {
        engines.assertSameForSeeds(random -> new RandomOperatorSql(random).aggregate(), false);
    }

    @Test
    void windowsMatchDuckDb(SideBySide engines) {
        engines.assertSameForSeeds(random -> new RandomOperatorSql(random).window(), false);
    }

    @Test
    void setOperationsMatchDuckDb(SideBySide engines) {
        engines.assertSameForSeeds(random -> new RandomOperatorSql(random).setOperation(), false);
    }

    @Test
    void sortsMatchDuckDb(SideBySide engines) {
        engines.assertSameForSeeds(random -> new RandomOperatorSql(random).sort(), true);
    }
}
