package org.apache.nifi.processors.iceberg.catalog;

import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSettings;
import org.apache.nifi.processors.iceberg.catalog.source.ReadCatalogService;
import org.apache.nifi.processors.iceberg.catalog.vendor.VendorServices;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.services.iceberg.IcebergCatalogService;

/** Opens the catalog that a service describes, be it a vendor's or one of this bundle's. */
public final class IcebergCatalogFactory {
    private IcebergCatalogFactory() {}

    /** @param overrides one processor's catalog properties */
    public static OpenCatalog open(IcebergCatalogService service, Map<String, String> overrides) {
        return open(service, overrides, Cancellation.NEVER, Monitor.NONE);
    }

    /** @param cancellation ends the retries of this catalog and of its tables' files, as an interrupt also does */
    public static OpenCatalog open(
            IcebergCatalogService service, Map<String, String> overrides, Cancellation cancellation, Monitor monitor) {
        return open(settingsOf(service), overrides, cancellation, monitor);
    }

    public static CatalogSettings settingsOf(IcebergCatalogService service) {
        return service instanceof ReadCatalogService own ? own.getCatalogSettings() : VendorServices.settings(service);
    }

    public static OpenCatalog open(
            CatalogSettings settings, Map<String, String> overrides, Cancellation cancellation, Monitor monitor) {
        CatalogOverrides.check(overrides);
        Map<String, String> properties = new HashMap<>(settings.properties());
        properties.putAll(overrides);
        CatalogOverrides.checkFileIO(properties);
        Secrets secrets = new Secrets();
        secrets.addConfigured(settings.properties());
        secrets.addConfigured(overrides);
        settings.storage().network().addSecretsTo(secrets);
        Retries retries = new Retries(properties, secrets, cancellation, monitor);
        Storage storage = new Storage(settings.properties(), overrides, settings.storage(), retries);
        return ConnectedCatalog.explaining("Cannot open the catalog", secrets, () -> {
            fillRegistries();
            try {
                CatalogClient tables = settings.source()
                        .connect(new CatalogContext(settings.properties(), overrides, storage, retries));
                return new ConnectedCatalog(tables, storage, retries);
            } catch (RuntimeException failure) {
                storage.close();
                throw failure;
            }
        });
    }

    /** These find their readers once, through the context loader of whichever thread touches them first. */
    private static void fillRegistries() {
        try {
            MethodHandles.lookup().ensureInitialized(InternalData.class);
            MethodHandles.lookup().ensureInitialized(FormatModelRegistry.class);
        } catch (IllegalAccessException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
