package org.apache.nifi.processors.iceberg.auth;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.SocketException;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.junit.jupiter.api.Test;

class SecretsTest {
    private final Secrets secrets = new Secrets();

    @Test
    void hidesSecretPropertiesInTheirSpellingsAndNoOthers() {
        secrets.addConfigured(Map.of(
                "s3.secret-access-key",
                "a/b+c",
                "adls.sas-token.x",
                "sv=1&sig=abc%2Fd",
                "s3.sse.key",
                "sse-key",
                "client.region",
                "eu-west-1",
                "client.credentials",
                "default-chain",
                "s3.session-token-expires-at-ms",
                "12345"));
        assertThat(secrets.hide("a/b+c a%2Fb%2Bc abc%2Fd sse-key eu-west-1 default-chain 12345"))
                .isEqualTo("******** ******** ******** ******** eu-west-1 default-chain 12345");
    }

    @Test
    void hidesWhatIsSecretInAHeader() {
        secrets.addConfigured(
                Map.of("header.Authorization", "Bearer first", "header.ApiKey", "second", "header.Realm", "north"));
        assertThat(secrets.hide("first second north")).isEqualTo("******** ******** north");
    }

    @Test
    void keepsConfiguredSecretsHoweverManyAreIssued() {
        secrets.addConfigured("password");
        IntStream.range(1000, 3000).forEach(number -> secrets.addIssued("t" + number));
        assertThat(secrets.hide("password t1000 t2999")).isEqualTo("******** t1000 ********");
    }

    @Test
    void dropsACauseOnlyIfItShowsASecret() {
        secrets.addConfigured("hunter2");
        RuntimeException harmless = new IllegalStateException("Outer", new IOException("Inner"));
        assertThat(secrets.hide(harmless)).isSameAs(harmless);
        RuntimeException hidden = secrets.hide(new IllegalStateException("Outer", new SocketException("hunter2")));
        assertThat(hidden).hasMessage("Outer: ********").hasNoCause();
        assertThat(Failures.explain(hidden).kind()).isEqualTo(ErrorKind.TRANSIENT);
    }
}
