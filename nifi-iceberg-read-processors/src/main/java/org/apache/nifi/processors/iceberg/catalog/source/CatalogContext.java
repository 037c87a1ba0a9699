package org.apache.nifi.processors.iceberg.catalog.source;

import java.util.Map;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.remote.identity.SignIns;
import org.apache.nifi.processors.iceberg.storage.Storage;

/**
 * What the client of any catalog works with.
 *
 * @param service the catalog properties of the service
 * @param overrides those of one processor
 */
public record CatalogContext(
        Map<String, String> service, Map<String, String> overrides, Storage storage, Retries retries) {
    public SignIns signIns() {
        return storage.signIns();
    }

    /** Leaves out the properties, which hold secrets. */
    @Override
    public String toString() {
        return "CatalogContext";
    }
}
