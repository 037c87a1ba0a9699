package org.apache.nifi.processors.iceberg.catalog;

import java.util.Optional;

/** The catalog properties that a processor may set for itself. */
public final class CatalogOverrides {
    private CatalogOverrides() {}

    /** Why a processor may not set this property, in words for the user; empty if it may. */
    public static Optional<String> refusal(String property) {
        throw new UnsupportedOperationException();
    }
}
