package org.apache.nifi.processors.iceberg.storage.driver;

import java.net.URI;
import java.util.List;
import java.util.Map;

/** A catalog that signs each request to S3, in place of handing out credentials. */
@FunctionalInterface
public interface RequestSigner {
    record Signed(URI uri, Map<String, List<String>> headers) {}

    Signed sign(String method, String region, URI uri, Map<String, List<String>> headers);
}
