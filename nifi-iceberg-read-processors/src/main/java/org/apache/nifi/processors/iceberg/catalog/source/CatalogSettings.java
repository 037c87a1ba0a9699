package org.apache.nifi.processors.iceberg.catalog.source;

import java.util.Map;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.processors.iceberg.storage.driver.StorageSettings;
import org.jspecify.annotations.Nullable;

/**
 * All that a service says about a catalog and its storage.
 *
 * @param properties Iceberg's catalog properties, to which a processor may add its own
 */
public record CatalogSettings(CatalogSource source, Map<String, String> properties, StorageSettings storage) {
    public CatalogSettings(CatalogSource source, Map<String, String> properties) {
        this(source, properties, StorageSettings.NONE);
    }

    /** @param user a processor's own, which replaces the service's */
    public CatalogSettings withKerberos(@Nullable KerberosUserService user) {
        return user == null
                ? this
                : new CatalogSettings(
                        source, properties, storage.with(storage.identities().withKerberos(user)));
    }

    /** Leaves out the properties, which hold secrets. */
    @Override
    public String toString() {
        return "CatalogSettings[" + source.getClass().getSimpleName() + "]";
    }
}
