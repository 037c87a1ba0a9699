package org.apache.nifi.processors.iceberg.storage.driver;

import java.util.List;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.Retries;

/** What a catalog service and a processor say about storage. */
public record StorageContext(StorageProperties properties, List<String> hadoopFiles, Network network, Retries retries) {
    public Secrets secrets() {
        return retries.secrets();
    }
}
