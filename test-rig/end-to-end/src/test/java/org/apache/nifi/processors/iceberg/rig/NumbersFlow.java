package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;

/** Reads the table db.numbers of a {@link StoredWarehouse}. */
final class NumbersFlow {
    private NumbersFlow() {}

    static Processor reader(Group group, String type, Service catalog) {
        Processor reader = group.processor(
                type, Map.of("catalog-service", catalog.id(), "catalog-namespace", "db", "table-name", "numbers"));
        return type.equals("ListIcebergSplits") ? reader : reader.set("output-format", "json-lines");
    }

    static void assertReadsEveryRowOnce(Processor reader, int rows) {
        Queue success = reader.queue("success");
        Queue failure = reader.queue("failure");
        reader.runOnce();
        assertThat(failure.flowFiles()).isEmpty();
        assertEveryRowOnce(success.flowFiles(), rows);
    }

    static void assertEveryRowOnce(List<Delivery> flowFiles, int rows) {
        assertThat(flowFiles.stream()
                        .flatMap(flowFile -> flowFile.jsonRows().stream())
                        .map(row -> row.get("id").asInt())
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, rows).boxed().toList());
    }
}
