package org.apache.nifi.processors.iceberg.rig;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.services.iceberg.IcebergCatalogProperty;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.apache.nifi.services.iceberg.IcebergCatalogType;

/** Plays a vendor's catalog service. It runs inside NiFi, in the NAR that {@link VendorNiFiIT} packs. */
public final class VendorCatalogService extends AbstractControllerService implements IcebergCatalogService {
    private static final PropertyDescriptor TYPE = text("type");
    private static final PropertyDescriptor WAREHOUSE = text("warehouse");
    private static final PropertyDescriptor ADDRESS = text("address");
    private static final PropertyDescriptor FILES = text("files");
    private static final PropertyDescriptor TOKEN_PROVIDER = new PropertyDescriptor.Builder()
            .name("token-provider")
            .identifiesControllerService(OAuth2AccessTokenProvider.class)
            .build();

    private volatile ConfigurationContext configuration;

    @OnEnabled
    public void enable(ConfigurationContext context) {
        configuration = context;
    }

    @Override
    public IcebergCatalogType getCatalogType() {
        return IcebergCatalogType.valueOf(configuration.getProperty(TYPE).getValue());
    }

    /** Properties that are not set have null values. */
    @Override
    public Map<IcebergCatalogProperty, Object> getCatalogProperties() {
        Map<IcebergCatalogProperty, Object> properties = new EnumMap<>(IcebergCatalogProperty.class);
        properties.put(IcebergCatalogProperty.CLIENT_POOL_SERVICE, new Object());
        properties.put(
                IcebergCatalogProperty.WAREHOUSE_LOCATION,
                configuration.getProperty(WAREHOUSE).getValue());
        properties.put(
                IcebergCatalogProperty.CATALOG_URI,
                configuration.getProperty(ADDRESS).getValue());
        properties.put(
                IcebergCatalogProperty.OAUTH_TOKEN_SERVICE,
                configuration.getProperty(TOKEN_PROVIDER).asControllerService(OAuth2AccessTokenProvider.class));
        return properties;
    }

    @Override
    public List<String> getConfigFilePaths() {
        String files = configuration.getProperty(FILES).getValue();
        return files == null ? null : List.of(files.split(","));
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(TYPE, WAREHOUSE, ADDRESS, FILES, TOKEN_PROVIDER);
    }

    private static PropertyDescriptor text(String name) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .addValidator(Validator.VALID)
                .build();
    }
}
