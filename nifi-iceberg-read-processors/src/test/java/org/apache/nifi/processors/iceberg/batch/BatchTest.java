package org.apache.nifi.processors.iceberg.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.junit.jupiter.api.Test;

class BatchTest {
    private static Batch onPage(byte[] page, int rows) {
        Types.StructType type = Types.StructType.of(Types.NestedField.optional(1, "c", Types.BinaryType.get()));
        int[] starts = IntStream.range(0, rows).toArray();
        int[] ends = IntStream.rangeClosed(1, rows).toArray();
        return new Batch(type, List.of(new BytesVector(Types.BinaryType.get(), rows, null, page, starts, ends)), rows);
    }

    @Test
    void aFewRowsLetGoOfTheirPage() {
        byte[] page = new byte[1 << 20];
        new Random(1).nextBytes(page);
        Batch few = onPage(page, 3);
        Batch many = onPage(page, Batch.PREFERRED_ROWS);

        assertThat(Batches.rows(few.detached())).isEqualTo(Batches.rows(few));
        assertThat(((BytesVector) few.detached().column(0)).data().length).isLessThan(1000);
        assertThat(many.detached()).isSameAs(many);
    }
}
