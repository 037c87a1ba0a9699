package org.apache.nifi.processors.iceberg.storage.hadoop;

import org.apache.hadoop.net.StandardSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop shares one RPC client, with the security settings of whoever came first, among all whose socket factories are equal.
 * These equal only themselves. Public because Hadoop makes it by reflection.
 */
public final class UnsharedSockets extends StandardSocketFactory {
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
