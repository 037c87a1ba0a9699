package org.apache.nifi.processors.iceberg.rig.server;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * @param nars are in the autoload folder when NiFi starts
 * @param properties are laid over the rig's nifi.properties
 */
public record NiFiSettings(String heap, List<Path> nars, List<String> jvmOptions, Map<String, String> properties) {
    /** NiFi's default heap, and none of this project's NARs. */
    public static NiFiSettings bare() {
        return new NiFiSettings("1g", List.of(), List.of(), Map.of());
    }

    /** As installed on Apache NiFi. */
    public static NiFiSettings withBundle() {
        return bare().withNars(Artifacts.stubNar(), Artifacts.readNar());
    }

    /** @param size as -Xmx takes it */
    public NiFiSettings withHeap(String size) {
        return new NiFiSettings(size, nars, jvmOptions, properties);
    }

    public NiFiSettings withNars(Path... more) {
        return new NiFiSettings(heap, joined(nars, List.of(more)), jvmOptions, properties);
    }

    public NiFiSettings withJvmOptions(String... more) {
        return new NiFiSettings(heap, nars, joined(jvmOptions, List.of(more)), properties);
    }

    /** Leaves out the optimising compiler, which halves the processor time of a start and slows long reads. */
    public NiFiSettings startingQuickly() {
        return withJvmOptions("-XX:TieredStopAtLevel=1");
    }

    public NiFiSettings withProperties(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(properties);
        all.putAll(more);
        return new NiFiSettings(heap, nars, jvmOptions, Map.copyOf(all));
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
