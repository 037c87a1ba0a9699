package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;

/** A filter on whole rows of its input, with a pruning expression of the test's choice. */
public record TestFilter(Types.StructType input, Expression pruning, Predicate<List<Object>> condition)
        implements RowFilter {
    @Override
    public int[] matches(Batch batch) {
        assertThat(batch.type()).isEqualTo(input);
        List<List<Object>> rows = Batches.rows(batch);
        return IntStream.range(0, rows.size())
                .filter(row -> condition.test(rows.get(row)))
                .toArray();
    }
}
