package org.apache.nifi.processors.iceberg.rig.soak;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;

/** What NiFi's JVM holds after a full collection. */
record Resources(long heapMegabytes, long threads, long sockets, long classes) {
    static Resources of(NiFiServer nifi) {
        jcmd(nifi, "GC.run");
        long heap = nifi.canvas().diagnostics().path("usedHeapBytes").asLong() >> 20;
        String counters = jcmd(nifi, "PerfCounter.print");
        return new Resources(
                heap,
                counter(counters, "java.threads.live"),
                sockets(nifi),
                counter(counters, "java.cls.loadedClasses") - counter(counters, "java.cls.unloadedClasses"));
    }

    /** Compares the last third of a run with the middle third. The first is NiFi warming up. */
    static List<String> growth(List<Resources> samples) {
        List<Resources> middle = samples.subList(samples.size() / 3, 2 * samples.size() / 3);
        List<Resources> last = samples.subList(2 * samples.size() / 3, samples.size());
        return Stream.of(
                        new Level("The heap in MB", Resources::heapMegabytes, 16),
                        new Level("The number of threads", Resources::threads, 10),
                        new Level("The number of sockets", Resources::sockets, 5),
                        new Level("The number of loaded classes", Resources::classes, 200))
                .filter(level -> level.median(last) > level.median(middle) + level.tolerance())
                .map(level -> "%s grew from %d to %d".formatted(level.name(), level.median(middle), level.median(last)))
                .toList();
    }

    private record Level(String name, ToLongFunction<Resources> value, long tolerance) {
        long median(List<Resources> samples) {
            return samples.stream().mapToLong(value).sorted().toArray()[samples.size() / 2];
        }
    }

    private static long counter(String counters, String name) {
        return counters.lines()
                .filter(line -> line.startsWith(name + "="))
                .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
                .findFirst()
                .orElseThrow();
    }

    private static long sockets(NiFiServer nifi) {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc", Long.toString(nifi.pid()), "fd"))) {
            return descriptors.filter(Resources::isSocket).count();
        } catch (IOException failure) {
            throw new UncheckedIOException("The soak counts sockets in /proc, so it needs Linux", failure);
        }
    }

    private static boolean isSocket(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private static String jcmd(NiFiServer nifi, String command) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        try (InputStream output = new ProcessBuilder(jcmd, Long.toString(nifi.pid()), command)
                .redirectErrorStream(true)
                .start()
                .getInputStream()) {
            return new String(output.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
