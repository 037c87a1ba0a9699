package org.apache.nifi.services.iceberg;

import java.util.List;
import java.util.Map;
import org.apache.nifi.controller.ControllerService;
import org.jspecify.annotations.Nullable;

/** Describes a catalog. A vendor's interface of the same name replaces this one, so its methods must stay as they are. */
public interface IcebergCatalogService extends ControllerService {
    IcebergCatalogType getCatalogType();

    Map<IcebergCatalogProperty, Object> getCatalogProperties();

    @Nullable
    List<String> getConfigFilePaths();
}
