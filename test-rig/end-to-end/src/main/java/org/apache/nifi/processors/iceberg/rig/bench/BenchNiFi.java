package org.apache.nifi.processors.iceberg.rig.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.RestClient;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.Folders;
import org.apache.nifi.processors.iceberg.rig.server.NarFiles;
import org.apache.nifi.processors.iceberg.rig.server.NarId;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;

/** A NiFi for timing: Run Once is watched closely, and no run starts while the last one's output is being deleted. */
final class BenchNiFi implements AutoCloseable {
    static final String NO_WARM_UP = "-Dnifi.iceberg.warm.up=false";

    private static final Duration PAUSE = Duration.ofMillis(2);
    private static final Duration LONGEST_RUN = Duration.ofMinutes(5);

    private static final long TOLERATED_CONTENT_BYTES = 200L << 20;

    private final NiFiServer server;
    private final Path contentRepository;
    private final Rounds rounds;
    private boolean warmUpIsDue;

    BenchNiFi(Path folder, String heap, List<String> jvmOptions, Rounds rounds) {
        Path nar = NarFiles.pack(
                Folders.fresh(folder.resolve("nars")),
                new NarId("nifi-iceberg-bench-nar", Artifacts.version()),
                new NarId("nifi-standard-services-api-nar", Artifacts.nifiVersion()),
                WriteReadyRecords.class,
                EmitKeys.class,
                SampleLiveHeap.class);
        NiFiSettings settings = NiFiSettings.withBundle()
                .withNars(nar)
                .withHeap(heap)
                .withJvmOptions("-Xms" + heap, "-Duser.timezone=UTC")
                .withJvmOptions(jvmOptions.toArray(String[]::new))
                .withProperties(Map.of("nifi.flowfile.repository.checkpoint.interval", "1 sec"));
        this.server = NiFiServer.start(folder.resolve("nifi"), settings);
        this.contentRepository = folder.resolve("nifi/repositories/content");
        this.rounds = rounds;
        this.warmUpIsDue = !jvmOptions.contains(NO_WARM_UP);
        server.canvas().awaitType("GetIceberg", Artifacts.version());
        server.canvas().awaitType("SampleLiveHeap", Artifacts.version());
    }

    /** Brings NiFi to where it is soon after a start with a QueryIceberg in its flow. No run may share the cores with that. */
    void awaitWarmUp() {
        if (warmUpIsDue) {
            try (Group group = newGroup("Warm-up")) {
                group.processor("QueryIceberg", Map.of());
                AtomicLong logged = new AtomicLong();
                Await.until(
                        "the warm-up",
                        () -> newLines(logged).anyMatch(line -> line.contains("SQL engine has warmed up")));
            }
            warmUpIsDue = false;
        }
    }

    /** Its queues take any amount, since back pressure would end a Run Once. */
    Group newGroup(String name) {
        Group group = server.canvas().newGroup(name);
        String path = "/process-groups/" + group.id();
        RestClient rest = server.canvas().rest();
        rest.put(
                path,
                Map.of(
                        "revision", rest.get(path).path("revision"),
                        "component", Map.of("id", group.id(), "defaultBackPressureDataSizeThreshold", "1 TB")));
        return group;
    }

    /** The best time from Run Once to stopped. The queue is left with the last round's output. */
    double time(Processor processor, Queue output) {
        Queue failures = processor.queue("failure");
        double best = time(processor, output::empty);
        if (failures.size() > 0) {
            throw new IllegalStateException(
                    "The processor failed: " + failures.flowFiles().getFirst());
        }
        return best;
    }

    NiFiServer server() {
        return server;
    }

    double time(Processor processor, Runnable cleanUp) {

        RestClient rest = server.canvas().rest();
        AtomicReference<JsonNode> revision = new AtomicReference<>();
        AtomicLong logged = new AtomicLong();
        return rounds.best(
                () -> {
                    cleanUp.run();
                    awaitQuiet();
                    Await.until(
                            "a valid processor",
                            () -> processor.validationErrors().isEmpty());
                    revision.set(processor.describe().path("revision"));
                    logged.set(server.logFile().toFile().length());
                },
                () -> {
                    rest.put(
                            "/processors/" + processor.id() + "/run-status",
                            Map.of("revision", Objects.requireNonNull(revision.get()), "state", "RUN_ONCE"));
                    awaitStopped(processor, logged);
                });
    }

    /** It watches the log until the run has ended, since asking NiFi all the time would take a good part of a core. */
    private void awaitStopped(Processor processor, AtomicLong logged) {
        long start = System.nanoTime();
        boolean ended = false;
        while (true) {
            ended = ended
                    || newLines(logged).anyMatch(line -> line.contains(" Stopping ") && line.contains(processor.id()));
            if (ended && isStopped(processor)) {
                return;
            }
            Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
            if (elapsed.compareTo(LONGEST_RUN) > 0) {
                throw new IllegalStateException("The processor has not stopped after " + elapsed);
            }
            Await.pause(PAUSE);
        }
    }

    /** @param logged how much of the log has been read, which this moves past the last whole line */
    private Stream<String> newLines(AtomicLong logged) {
        try (InputStream log = Files.newInputStream(server.logFile())) {
            log.skipNBytes(logged.get());
            String text = new String(log.readAllBytes(), StandardCharsets.ISO_8859_1);
            logged.addAndGet(text.lastIndexOf('\n') + 1);
            return text.lines();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private boolean isStopped(Processor processor) {
        JsonNode entity = processor.describe();
        return entity.at("/component/state").asText().equals("STOPPED")
                && entity.at("/status/aggregateSnapshot/activeThreadCount").asInt() == 0;
    }

    void awaitQuiet() {
        Await.until("NiFi to delete old content", () -> bytesIn(contentRepository.toFile()) < TOLERATED_CONTENT_BYTES);
    }

    private static long bytesIn(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Arrays.stream(children).mapToLong(BenchNiFi::bytesIn).sum();
    }

    @Override
    public void close() {
        server.stop();
        server.close();
    }
}
