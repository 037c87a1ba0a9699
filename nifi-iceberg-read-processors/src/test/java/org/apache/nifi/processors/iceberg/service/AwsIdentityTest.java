package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MotoServer;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Each way to sign in to AWS, against moto's STS, Glue and S3. A proxy sees whose key signs each request. */
@ExtendWith(Stores.Resolver.class)
class AwsIdentityTest {
    private static final String ROLE = "arn:aws:iam::123456789012:role/reader";
    private static final Pattern KEY = Pattern.compile("Credential=([^/]+)/\\d+/[^/]+/(\\w+)/");

    private final Services services = new Services();
    private final Stores stores;
    private final MotoServer moto;
    private final FaultProxy proxy;

    @TempDir
    private Path folder;

    static final class NiFiCredentials extends AbstractControllerService
            implements org.apache.nifi.processors.aws.credentials.provider.AwsCredentialsProviderService {
        @Override
        public AwsCredentialsProvider getAwsCredentialsProvider() {
            return StaticCredentialsProvider.create(
                    AwsSessionCredentials.create("OFNIFI", "its-secret", "its-session"));
        }
    }

    AwsIdentityTest(Stores stores) {
        this.stores = stores;
        moto = stores.moto().server();
        moto.enter(stores.moto().warehouse(), Stores.NUMBERS);
        proxy = new FaultProxy(moto.port());
    }

    @AfterEach
    void stop() {
        proxy.close();
        System.clearProperty("aws.sharedCredentialsFile");
    }

    private Map<String, String> onMoto(String... properties) {
        return Services.with(
                Map.of("aws-region", MinioServer.REGION, "glue-endpoint", proxy.uri(), "s3-endpoint", proxy.uri()),
                properties);
    }

    private Map<String, String> withRole(Map<String, String> properties, String session) {
        return Services.with(
                properties, "aws-role-arn", ROLE, "aws-role-session-name", session, "aws-sts-endpoint", proxy.uri());
    }

    /** Reads the table, and returns the keys that signed, by service. */
    private Map<String, Set<String>> read(Map<String, String> properties) {
        try (OpenCatalog catalog =
                IcebergCatalogFactory.open(services.enable(new IcebergGlueCatalogService(), properties), Map.of())) {
            Stores.assertEveryRowOnce(catalog.load(Stores.NUMBERS));
        }
        return proxy.requests().stream()
                .flatMap(request -> KEY.matcher(request.head()).results())
                .collect(Collectors.groupingBy(
                        key -> key.group(2), Collectors.mapping(key -> key.group(1), Collectors.toSet())));
    }

    private JsonNode onlySession(String name) {
        List<JsonNode> sessions = moto.sessions().stream()
                .filter(session -> session.path("session_name").asText().equals(name))
                .toList();
        assertThat(sessions).hasSize(1);
        return sessions.getFirst();
    }

    @Test
    void assumesARoleOnceForGlueAndS3() {
        Map<String, Set<String>> keys = read(withRole(
                onMoto(
                        "aws-credentials",
                        "access-key",
                        "aws-access-key-id",
                        "CALLER",
                        "aws-secret-access-key",
                        "its-secret",
                        "aws-external-id",
                        "partner"),
                "with-key"));

        JsonNode session = onlySession("with-key");
        Set<String> assumed = Set.of(session.path("access_key_id").asText());
        assertThat(keys).isEqualTo(Map.of("sts", Set.of("CALLER"), "glue", assumed, "s3", assumed));
        assertThat(session.path("external_id").asText()).isEqualTo("partner");
        assertThat(session.path("role_arn").asText()).isEqualTo(ROLE);
    }

    @Test
    void assumesARoleWithAWebIdentity() throws IOException {
        Path token = Files.writeString(folder.resolve("token"), "a-federated-token");
        Map<String, String> properties =
                onMoto("aws-credentials", "web-identity", "aws-web-identity-token-file", token.toString());

        Map<String, Set<String>> keys = read(withRole(properties, "with-token"));

        Set<String> assumed =
                Set.of(onlySession("with-token").path("access_key_id").asText());
        assertThat(keys).isEqualTo(Map.of("glue", assumed, "s3", assumed));
        services.runner().assertNotValid(services.add(new IcebergGlueCatalogService(), properties));
    }

    @Test
    void readsANamedProfile() throws IOException {
        Path file = Files.writeString(folder.resolve("credentials"), """
                [default]
                aws_access_key_id = AMBIENT
                aws_secret_access_key = its-secret
                [lake]
                aws_access_key_id = OFPROFILE
                aws_secret_access_key = its-secret
                """);
        System.setProperty("aws.sharedCredentialsFile", file.toString());

        assertThat(read(onMoto("aws-credentials", "profile", "aws-profile", "lake"))
                        .values())
                .containsOnly(Set.of("OFPROFILE"));
        Stores.assertFails(
                ErrorKind.CONFIGURATION,
                "'sea'",
                () -> read(onMoto("aws-credentials", "profile", "aws-profile", "sea")));
    }

    @Test
    void asksNiFisOwnServiceAndNoOtherKind() {
        String own = services.enable(new NiFiCredentials(), Map.of()).getIdentifier();
        String other =
                services.enable(new VendorService("HADOOP", Map.of()), Map.of()).getIdentifier();

        assertThat(read(onMoto("aws-credentials", "credentials-service", "aws-credentials-service", own))
                        .values())
                .containsOnly(Set.of("OFNIFI"));
        services.runner()
                .assertNotValid(services.add(
                        new IcebergGlueCatalogService(),
                        onMoto("aws-credentials", "credentials-service", "aws-credentials-service", other)));
    }

    @Test
    void keepsTheServicesIdentityFromAProcessorsEndpoint() {
        IcebergCatalogService service = services.enable(
                new IcebergGlueCatalogService(),
                onMoto(
                        "aws-credentials",
                        "credentials-service",
                        "aws-credentials-service",
                        services.enable(new NiFiCredentials(), Map.of()).getIdentifier()));

        try (OpenCatalog catalog = IcebergCatalogFactory.open(service, Map.of("s3.endpoint", moto.endpoint()))) {
            Stores.assertFails(ErrorKind.CONFIGURATION, "are not sent there", () -> catalog.load(Stores.NUMBERS));
        }
        Stores.assertFails(
                ErrorKind.CONFIGURATION,
                "client.credentials must be",
                () -> IcebergCatalogFactory.open(
                        service, Map.of("s3.endpoint", moto.endpoint(), "client.credentials", Aws.OF_SERVICE)));
    }

    /** Unlike moto, MinIO checks signatures. */
    @Test
    void aRealStoreAcceptsTheAssumedRoleAndRefusesAWrongCaller() {
        MinioServer minio = stores.s3().server();
        Map<String, String> properties = Services.with(
                stores.s3Properties(minio.endpoint()),
                "warehouse-location",
                minio.root(),
                "aws-role-arn",
                "arn:minio:iam:::role/reader",
                "aws-sts-endpoint",
                minio.endpoint());

        try (OpenCatalog right = IcebergCatalogFactory.open(
                        services.enable(new IcebergHadoopCatalogService(), properties), Map.of());
                OpenCatalog wrong = IcebergCatalogFactory.open(
                        services.enable(
                                new IcebergHadoopCatalogService(),
                                Services.with(properties, "aws-secret-access-key", "wrong-secret")),
                        Map.of())) {
            Stores.assertEveryRowOnce(right.load(Stores.NUMBERS));
            Stores.assertFails(ErrorKind.CONFIGURATION, "signature", () -> wrong.load(Stores.NUMBERS));
        }
    }
}
