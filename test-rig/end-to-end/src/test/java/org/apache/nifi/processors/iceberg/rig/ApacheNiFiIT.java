package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The bundle on the stub NAR. */
@ExtendWith(SharedNiFi.class)
class ApacheNiFiIT extends InstalledBundleContract {
    private Group group;

    @BeforeEach
    void takeGroup(Group ownGroup) {
        group = ownGroup;
    }

    @Override
    Group group() {
        return group;
    }

    @Override
    Service hadoopCatalog(Warehouse warehouse) {
        return Reading.hadoopCatalog(group, warehouse);
    }

    @Test
    void reportsAReadToProvenanceAndCounters() {
        Reading get = Reading.get(group, hadoopCatalog(mixed().warehouse()), NumberedTable.NAME);

        get.runOnce();

        assertThat(get.processor().counters()).containsValue(mixed().rows());
        JsonNode receive = Await.value(
                "a RECEIVE event",
                () -> get.processor().provenance().stream()
                        .filter(event -> event.path("eventType").asText().equals("RECEIVE"))
                        .findFirst());
        assertThat(receive.path("transitUri").asText())
                .isEqualTo(mixed().table().location());
    }

    @Test
    void explainsAnUnknownColumnInVerifyInABulletinAndInOneFlowFile() {
        Reading get = Reading.get(group, hadoopCatalog(mixed().warehouse()), NumberedTable.NAME);
        assertThat(get.processor().verify())
                .hasSizeGreaterThan(1)
                .noneMatch(step -> step.outcome().equals("FAILED"));

        get.with("columns", "id, nmae").processor().runOnce();

        assertThat(get.output().drain()).isEmpty();
        assertThat(get.failures().drain()).singleElement().satisfies(failure -> {
            assertThat(failure.attribute("iceberg.read.error")).contains("nmae", "amount");
            assertThat(failure.attributes())
                    .containsEntry("iceberg.error.kind", "configuration")
                    .containsEntry("iceberg.table.name", NumberedTable.NAME);
        });
        assertThat(get.processor().bulletins()).anyMatch(bulletin -> bulletin.contains("nmae"));
        assertThat(get.processor().verify())
                .anyMatch(step ->
                        step.outcome().equals("FAILED") && step.explanation().contains("nmae"));
    }

    @Test
    void isInvalidWithSqlThatIsNoQuery() {
        Reading query =
                Reading.query(group, hadoopCatalog(mixed().warehouse()), NumberedTable.NAME, "SELECT id FROM numbers");
        assertThat(query.processor().validationErrors()).isEmpty();

        query.withQuery("DELETE FROM numbers");

        assertThat(query.processor().validationErrors())
                .singleElement()
                .asString()
                .contains("result");
    }

    @Test
    void takesParametersAndKeepsSensitiveOverridesToItself(NiFiServer nifi) {
        String secret = UUID.randomUUID().toString();
        group.parameters(Map.of("table", NumberedTable.NAME), Map.of("secret", secret));
        Service catalog = hadoopCatalog(mixed().warehouse());
        Reading get = Reading.get(group, catalog, "#{table}");
        Reading query = Reading.query(group, catalog, "#{table}", "SELECT * FROM #{table}");
        get.processor().setSensitive("s3.secret-access-key", "#{secret}");
        query.processor().setSensitive("catalog.s3.secret-access-key", secret);

        for (Reading reading : List.of(get, query)) {
            List<Delivery> output = reading.runOnce();

            assertThat(Delivery.recordCount(output)).isEqualTo(mixed().rows());
            assertThat(output + " " + reading.processor().describe()).doesNotContain(secret);
        }
        assertThat(nifi.log().contains(secret))
                .as("the secret is in NiFi's log")
                .isFalse();
    }
}
