package org.apache.nifi.processors.iceberg.rig.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/** NiFi's standard NAR is not published, so one is packed from the jars of its processors. */
public final class StandardProcessors {
    private static final NarId NAR = new NarId("nifi-standard-nar", Artifacts.nifiVersion());
    private static final Set<NiFiServer> INSTALLED = Collections.newSetFromMap(new WeakHashMap<>());

    private StandardProcessors() {}

    public static synchronized void install(NiFiServer nifi, Path folder) throws IOException {
        if (INSTALLED.add(nifi)) {
            try (Stream<Path> jars = Files.list(Artifacts.nifiLib().resolveSibling("standard-processors"))) {
                nifi.drop(NarFiles.wrap(
                        folder,
                        NAR,
                        new NarId("nifi-standard-shared-nar", Artifacts.nifiVersion()),
                        jars.toList(),
                        Stream.of("PutDatabaseRecord", "LookupRecord", "LookupAttribute", "GenerateFlowFile", "GetFile")
                                .map("org.apache.nifi.processors.standard."::concat)
                                .toArray(String[]::new)));
            }
        }
        nifi.canvas().awaitType("PutDatabaseRecord", Artifacts.nifiVersion());
    }
}
