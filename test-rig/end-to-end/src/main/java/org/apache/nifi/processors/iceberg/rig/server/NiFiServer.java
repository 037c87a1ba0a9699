package org.apache.nifi.processors.iceberg.rig.server;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.processors.iceberg.fixtures.storage.FreePorts;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Canvas;
import org.apache.nifi.processors.iceberg.rig.canvas.RestClient;

/** One NiFi in a JVM of its own, which ends at the latest with this JVM. */
public final class NiFiServer implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofMinutes(4);
    private static final int STOP_LIMIT_SECONDS = 60;
    private static final int LOG_LINES_IN_ERROR = 40;

    private final NiFiSettings settings;
    private final int webPort = FreePorts.next();
    private final int managementPort = FreePorts.next();
    private final NiFiHome home;
    private final Canvas canvas;
    private final Thread shutdownHook = new Thread(this::kill);
    private volatile Process process;

    /** Returns as soon as the JVM is launched. */
    NiFiServer(Path folder, NiFiSettings settings) {
        this.settings = settings;
        this.home = new NiFiHome(folder, settings, webPort);
        this.canvas = new Canvas(
                new RestClient(URI.create("http://127.0.0.1:" + webPort + "/nifi-api")),
                home.folder().resolve("saved"));
        this.process = launch();
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /** Empties the folder, and returns once the REST API answers. */
    public static NiFiServer start(Path folder, NiFiSettings settings) {
        NiFiServer server = new NiFiServer(folder, settings);
        try {
            server.awaitReady();
        } catch (RuntimeException failure) {
            server.close();
            throw failure;
        }
        return server;
    }

    public Canvas canvas() {
        return canvas;
    }

    /** The node's name in a cluster, and in the FlowFiles that it holds. */
    public String address() {
        return "127.0.0.1:" + webPort;
    }

    public String canvasUrl() {
        return "http://" + address() + "/nifi/";
    }

    public long pid() {
        return process.pid();
    }

    /** Linux keeps the first 15 characters of each. */
    public List<String> threadNames() {
        List<String> names = new ArrayList<>();
        for (File task : Objects.requireNonNull(
                new File("/proc/" + pid() + "/task").listFiles(), "Threads are counted in /proc")) {
            try {
                names.add(Files.readString(task.toPath().resolve("comm")).strip());
            } catch (IOException endedMeanwhile) {
                // It is no longer one of them.
            }
        }
        return names;
    }

    public Path logFile() {
        return home.folder().resolve("nifi.log");
    }

    /** All that NiFi has logged, across restarts. */
    public String log() {
        try {
            return new String(Files.readAllBytes(logFile()), StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Puts a NAR into the autoload folder. {@link Canvas#awaitType} tells when it is loaded. */
    public void drop(Path nar) {
        home.drop(nar);
    }

    /** Shuts down in good order, as nifi.sh stop does. */
    public void stop() {
        process.destroy();
        process.onExit().orTimeout(STOP_LIMIT_SECONDS, TimeUnit.SECONDS).join();
    }

    /** Sends SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Starts again after {@link #stop} or {@link #kill}, with the same ports, flow and repositories. */
    public void restart() {
        relaunch();
        awaitReady();
    }

    /** A restart that waits for nothing. The flow runs for some seconds before the REST API answers. */
    public void relaunch() {
        if (process.isAlive()) {
            throw new IllegalStateException("NiFi is still running");
        }
        process = launch();
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
    }

    public void awaitReady() {
        Await.until("NiFi to start; see " + logFile(), START_LIMIT, () -> {
            if (!process.isAlive()) {
                List<String> lines = log().lines().toList();
                throw new IllegalStateException("NiFi ended with status " + process.exitValue() + ":\n"
                        + String.join(
                                "\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_IN_ERROR), lines.size())));
            }
            return canvas.isReady();
        });
    }

    private Process launch() {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + settings.heap(),
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.awt.headless=true",
                "-Djava.net.preferIPv4Stack=true",
                "-Daws.disableEc2Metadata=true",
                "-Dnifi.properties.file.path=conf/nifi.properties",
                "-Dorg.apache.nifi.management.server.address=127.0.0.1:" + managementPort,
                "-Drig.node=" + address()));
        command.addAll(settings.jvmOptions());
        command.addAll(
                List.of("-cp", "conf" + File.pathSeparator + Artifacts.nifiLib() + "/*", "org.apache.nifi.NiFi"));
        try {
            return new ProcessBuilder(command)
                    .directory(home.folder().toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile().toFile()))
                    .start();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
