package org.apache.nifi.processors.iceberg.service;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.services.iceberg.IcebergCatalogProperty;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.apache.nifi.services.iceberg.IcebergCatalogType;

/** A service that knows only the base interface, as a vendor's does. */
final class VendorService extends AbstractControllerService implements IcebergCatalogService {
    private final IcebergCatalogType type;
    private final Map<IcebergCatalogProperty, Object> properties = new HashMap<>();

    VendorService(String type, Map<String, Object> properties) {
        this.type = IcebergCatalogType.valueOf(type);
        properties.forEach((name, value) -> this.properties.put(IcebergCatalogProperty.valueOf(name), value));
    }

    @Override
    public IcebergCatalogType getCatalogType() {
        return type;
    }

    @Override
    public Map<IcebergCatalogProperty, Object> getCatalogProperties() {
        return properties;
    }

    @Override
    public List<String> getConfigFilePaths() {
        return null;
    }
}
