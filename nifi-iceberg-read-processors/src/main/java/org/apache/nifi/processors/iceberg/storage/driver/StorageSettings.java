package org.apache.nifi.processors.iceberg.storage.driver;

import java.util.List;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.identity.Identities;

/** What a service says about storage, beside its catalog properties. */
public record StorageSettings(
        List<String> hadoopFiles, List<String> fileSystemJars, Network network, Identities identities) {
    public static final StorageSettings NONE = ofHadoopFiles(List.of());

    public static StorageSettings ofHadoopFiles(List<String> files) {
        return new StorageSettings(files, List.of(), Network.DIRECT, Identities.NONE);
    }

    public StorageSettings with(Identities others) {
        return new StorageSettings(hadoopFiles, fileSystemJars, network, others);
    }
}
