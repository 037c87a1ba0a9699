package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.BusyTable.Change;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;

/** A running GetIceberg that follows a {@link BusyTable} from its first commit, and the tally of what it delivered. */
final class Follower {
    /** Each commit takes several FlowFiles, so that the cursor mostly stands inside one. */
    static final int ROWS_IN_A_FLOWFILE = 150;

    private final List<BusyTable> tables;
    private final String mode;
    private final Reading reading;
    private final Set<Delivery> tallied = new HashSet<>();
    private final Set<Change> delivered = new HashSet<>();
    private final Map<String, List<JsonNode>> fragments = new HashMap<>();
    private long duplicates;

    /** @param mode new-rows or changes */
    Follower(Group group, Service catalog, BusyTable table, String mode) {
        this(Reading.get(group, catalog, NumberedTable.NAME), List.of(table), mode);
    }

    /** Follows all the tables of the namespace. */
    static Follower ofAll(Group group, Service catalog, List<BusyTable> tables) {
        Processor get = group.processor(
                "GetIceberg",
                Map.of(
                        "catalog-service",
                        catalog.id(),
                        "catalog-namespace",
                        Warehouse.NAMESPACE,
                        "table-pattern",
                        ".*",
                        "output-format",
                        "json-lines"));
        return new Follower(Reading.of(get, "success"), tables, "changes");
    }

    private Follower(Reading reading, List<BusyTable> tables, String mode) {
        this.tables = tables;
        this.mode = mode;
        this.reading = reading;
        reading.processor()
                .set(Map.of(
                        "read-mode",
                        mode,
                        "start-from",
                        "earliest",
                        "columns",
                        "id",
                        "max-rows-per-flowfile",
                        Integer.toString(ROWS_IN_A_FLOWFILE)))
                .runEvery("100 millis")
                .yieldFor("100 millis")
                .start();
    }

    Reading reading() {
        return reading;
    }

    /** Committed, and not delivered yet. */
    long missing() {
        tally();
        return expected().filter(change -> !delivered.contains(change)).count();
    }

    void awaitMoreOutput() {
        int before = reading.output().flowFiles().size();
        reading.await("more output", () -> reading.output().flowFiles().size() > before);
    }

    /**
     * Requires exactly the committed changes to arrive, once the writer has stopped.
     *
     * @return how many rows came a second time
     */
    long requireEverything() {
        while (missing() > 0) {
            long before = missing();
            reading.await(before + " missing rows in " + mode + " mode", () -> missing() < Math.max(1, before));
        }
        reading.processor().stop();
        reading.output().drain();
        tally();
        assertThat(delivered.size())
                .as("distinct rows delivered")
                .isEqualTo(expected().count());
        System.out.println(
                mode + ": " + delivered.size() + " rows, " + missing() + " lost, " + duplicates + " duplicates");
        return duplicates;
    }

    private Stream<Change> expected() {
        return tables.stream()
                .flatMap(table -> table.committed().stream())
                .filter(change -> mode.equals("changes") || change.type().equals("INSERT"));
    }

    private void tally() {
        List<Delivery> fresh =
                reading.output().flowFiles().stream().filter(tallied::add).toList();
        for (Delivery flowFile : fresh) {
            List<JsonNode> rows = Reading.rows(List.of(flowFile));
            List<JsonNode> earlier = fragments.put(
                    flowFile.attributes().get("fragment.identifier") + " "
                            + flowFile.attributes().get("fragment.index"),
                    rows);
            if (earlier != null) {
                assertThat(rows).as("a repeated fragment").isEqualTo(earlier);
                duplicates += rows.size();
                continue;
            }
            for (JsonNode row : rows) {
                Change change = new Change(
                        flowFile.attribute("iceberg.table.name"),
                        row.path("_change_type").asText("INSERT"),
                        row.get("id").asLong());
                assertThat(delivered.add(change))
                        .as("%s is new, as its fragment is", change)
                        .isTrue();
            }
        }
    }
}
