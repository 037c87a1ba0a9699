package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.service.IcebergRestCatalogService;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A catalog that answers slowly, without end, or not at all. */
@Timeout(60)
class SlowCatalogTest {
    private RestCatalogServer server;
    private FaultProxy proxy;
    private Flow flow;

    @BeforeEach
    void start(@TempDir Path folder) {
        Warehouse warehouse = new Warehouse(folder);
        new People(warehouse).appendRange(0, 3);
        server = new RestCatalogServer(warehouse.catalog());
        proxy = new FaultProxy(URI.create(server.uri()).getPort());
    }

    @AfterEach
    void stop() {
        proxy.close();
        server.close();
        assertThat(MemoryBudget.shared().used()).isZero();
    }

    private Flow reader(String readTimeout, Fault onLoad) {
        proxy.inject(request -> request.line().contains("/tables/") ? onLoad : Fault.NONE);
        flow = new Flow(
                GetIceberg.class,
                new IcebergRestCatalogService(),
                Map.of("catalog-uri", proxy.uri(), "read-timeout", readTimeout));
        return flow.set("retry.max-retries", 1).set("retry.min-wait-ms", 1);
    }

    @Test
    void anAnswerThatTricklesTimesOutAndTheRetryIsCounted() {
        Map<String, String> failure = reader("500 ms", new Fault.Endless("{", " ", Duration.ofMillis(100)))
                .run()
                .failure();

        assertThat(failure).containsEntry("iceberg.error.kind", "transient");
        assertThat(failure.get("iceberg.read.error")).contains("after 2 attempts", "timed out");
        assertThat(flow.runner().getCounterValue("Retries")).isEqualTo(1);
        assertThat(flow.runner().getLogger().getInfoMessages().toString()).contains("is asked again (1 of 1)");
    }

    @ParameterizedTest
    @ValueSource(strings = {" ", "\"element\",", "{\"snapshot-id\": 1},"})
    void anAnswerWithoutAnEndIsRefused(String repeated) {
        Fault endless = new Fault.Endless("{\"metadata\": {\"schemas\": [", repeated.repeat(10_000), Duration.ZERO);

        assertThat(reader("60 sec", endless).run().failure().get("iceberg.read.error"))
                .contains("the metadata of table db.t", MemoryBudget.SETTING);
    }

    @Test
    void silenceRaisesABulletinAndStopDoesNotWaitForIt() throws Exception {
        TestRunner runner = reader("1 hour", Fault.SILENCE).runner();
        AbstractIcebergProcessor processor = (AbstractIcebergProcessor) runner.getProcessor();
        processor.start(runner.getProcessContext());
        Thread trigger = Thread.ofPlatform()
                .start(() -> processor.onTrigger(runner.getProcessContext(), runner.getProcessSessionFactory()));
        while (runner.getLogger().getWarnMessages().isEmpty()) {
            Thread.sleep(100);
        }

        processor.interrupt();
        trigger.join();
        processor.release();

        assertThat(runner.getLogger().getWarnMessages().getFirst().getMsg()).containsIgnoringCase("catalog");
        assertThat(flow.to("failure")).isEmpty();
    }
}
