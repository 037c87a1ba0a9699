package org.apache.nifi.services.iceberg;

import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.controller.ControllerService;

/** The name and shape of the service interface in Apache NiFi 2.7 and later. */
public interface IcebergCatalog extends ControllerService {
    Catalog getCatalog();
}
