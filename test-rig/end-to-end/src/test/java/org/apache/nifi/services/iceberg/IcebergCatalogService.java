package org.apache.nifi.services.iceberg;

import java.util.List;
import java.util.Map;
import org.apache.nifi.controller.ControllerService;

/** Plays a vendor's. */
public interface IcebergCatalogService extends ControllerService {
    IcebergCatalogType getCatalogType();

    Map<IcebergCatalogProperty, Object> getCatalogProperties();

    List<String> getConfigFilePaths();
}
