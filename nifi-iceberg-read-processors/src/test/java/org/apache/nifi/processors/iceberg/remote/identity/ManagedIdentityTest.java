package org.apache.nifi.processors.iceberg.remote.identity;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.IssuedToken;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.junit.jupiter.api.Test;

/** The requests end in this test's own sender, so no metadata address is called. */
class ManagedIdentityTest {
    @Test
    void asksTheMachinesIdentityServiceThroughAnOutage() {
        List<TokenRequests.Request> requests = new CopyOnWriteArrayList<>();
        TokenRequests.Sender sender = request -> {
            requests.add(request);
            if (requests.size() == 1) {
                throw RemoteFailure.ofStatus(503, "", null);
            }
            return new TokenRequests.Answer(
                    200, """
                    {"access_token": "token-%d", "expires_on": "%d", "resource": "https://storage.azure.com/", "token_type": "Bearer"}""".formatted(requests.size(), Instant.now().getEpochSecond() + 3600));
        };
        Retries retries =
                new Retries(Map.of("retry.min-wait-ms", "1"), new Secrets(), Cancellation.NEVER, Monitor.NONE);

        Credentials<IssuedToken> tokens = EntraTokens.of(new AzureIdentity.Managed("assigned"), sender, retries);

        assertThat(requests).isEmpty();
        assertThat(tokens.current().value()).isEqualTo("token-2");
        tokens.renew(tokens.current());
        assertThat(tokens.current().value()).isEqualTo("token-3");
        assertThat(requests).allSatisfy(request -> {
            assertThat(request.onThisHost()).isTrue();
            assertThat(request.url()).contains("client_id=assigned", "storage.azure.com");
        });
    }
}
