package org.apache.nifi.processors.iceberg.remote.identity;

import java.nio.file.Path;
import java.util.Map;
import org.apache.nifi.controller.ControllerService;
import org.jspecify.annotations.Nullable;

/**
 * An AWS identity that catalog properties cannot express.
 *
 * @param role is assumed with the credentials of the source
 */
public record AwsIdentity(Source source, @Nullable Role role) {
    public sealed interface Source {}

    /** @param properties an access key, or the default chain, as catalog properties */
    public record FromProperties(Map<String, String> properties) implements Source {
        @Override
        public String toString() {
            return "FromProperties";
        }
    }

    public record Profile(String name) implements Source {}

    public record WebIdentity(Path tokenFile) implements Source {}

    /** @param service NiFi's AWS credentials service, whose interface and SDK are another NAR's */
    public record Provided(ControllerService service) implements Source {}

    /** @param endpoint of STS; null for the region's */
    public record Role(
            String arn,
            String sessionName,
            @Nullable String externalId,
            @Nullable String endpoint) {}
}
