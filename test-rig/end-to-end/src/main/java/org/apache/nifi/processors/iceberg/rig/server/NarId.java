package org.apache.nifi.processors.iceberg.rig.server;

/** A NAR of the group org.apache.nifi. */
public record NarId(String artifact, String version) {
    static final String GROUP = "org.apache.nifi";

    String fileName() {
        return artifact + "-" + version + ".nar";
    }
}
