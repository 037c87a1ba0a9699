package org.apache.nifi.processors.iceberg.storage.driver;

import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.remote.identity.SignIns;

/** What a catalog service and a processor say about storage. */
public record StorageContext(StorageProperties properties, StorageSettings settings, SignIns signIns, Retries retries) {
    public Network network() {
        return settings.network();
    }
}
