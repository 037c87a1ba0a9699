package org.apache.nifi.processors.iceberg.remote.identity;

import org.jspecify.annotations.Nullable;

/** @param serviceAccountKey as JSON; null for the application's default credentials */
public record GoogleIdentity(@Nullable String serviceAccountKey) {
    @Override
    public String toString() {
        return "GoogleIdentity";
    }
}
