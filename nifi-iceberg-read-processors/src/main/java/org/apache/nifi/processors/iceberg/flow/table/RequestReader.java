package org.apache.nifi.processors.iceberg.flow.table;

import java.util.Map;

/** Delivers what one request asks for, a few FlowFiles at a time. */
interface RequestReader {
    /** Commits the next FlowFiles, or finds what has them. Returns false once there are no more. */
    boolean advance();

    boolean foundNothing();

    /** Lets go of all but the cursors, from which it can go on. */
    void unload();

    /** Stores how far behind it is, by the tables as it has loaded them. */
    default void noteLag() {}

    /** The same by the tables as they are now, for a reader that is paused. It is left unloaded. */
    void noteLagAfresh();

    /** What a failure can say of a step that is delivered in part. */
    default Map<String, String> unfinished() {
        return Map.of();
    }
}
