package org.apache.nifi.processors.iceberg.catalog.source;

import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.remote.Network;

/**
 * All that a service says about a catalog and its storage.
 *
 * @param properties Iceberg's catalog properties, to which a processor may add its own
 */
public record CatalogSettings(
        CatalogSource source, Map<String, String> properties, List<String> hadoopFiles, Network storageNetwork) {
    public CatalogSettings(CatalogSource source, Map<String, String> properties) {
        this(source, properties, List.of(), Network.DIRECT);
    }

    /** Leaves out the properties, which hold secrets. */
    @Override
    public String toString() {
        return "CatalogSettings[" + source.getClass().getSimpleName() + "]";
    }
}
