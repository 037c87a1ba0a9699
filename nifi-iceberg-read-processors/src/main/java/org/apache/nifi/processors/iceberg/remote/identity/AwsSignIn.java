package org.apache.nifi.processors.iceberg.remote.identity;

import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.nar.ContextLoader;
import org.apache.nifi.processors.iceberg.nar.ForeignObject;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.ForeignFailures;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.auth.StsWebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** The AWS credentials of one open catalog. It uses those that it is given, and looks for no others. */
public final class AwsSignIn implements AutoCloseable {
    private final @Nullable AwsIdentity identity;
    private final Network network;
    private final Map<String, String> service;
    private final Retries retries;
    private final Deque<SdkAutoCloseable> opened = new ArrayDeque<>();
    private @Nullable AwsCredentialsProvider defaultChain;
    private @Nullable AwsCredentialsProvider ofService;

    AwsSignIn(@Nullable AwsIdentity identity, Network network, Map<String, String> service, Retries retries) {
        this.identity = identity;
        this.network = network;
        this.service = service;
        this.retries = retries;
    }

    /** @param purpose what the credentials are for, to name it if there are none */
    public AwsCredentialsProvider credentials(Map<String, String> properties, String purpose) {
        String keyId = properties.get(S3FileIOProperties.ACCESS_KEY_ID);
        String secret = properties.get(S3FileIOProperties.SECRET_ACCESS_KEY);
        if (keyId != null && secret != null) {
            return StaticCredentialsProvider.create(
                    key(keyId, secret, properties.getOrDefault(S3FileIOProperties.SESSION_TOKEN, "")));
        }
        String choice = properties.getOrDefault(Aws.CREDENTIALS, "");
        AwsIdentity chosen = identity;
        if (choice.equals(Aws.OF_SERVICE) && chosen != null) {
            return () -> noted(ofService(chosen).resolveCredentials());
        }
        return switch (choice) {
            case Aws.DEFAULT_CHAIN -> () -> noted(defaultChain().resolveCredentials());
            case Aws.ANONYMOUS -> AnonymousCredentialsProvider.create();
            default ->
                throw IcebergReadException.configuration("There are no AWS credentials for " + purpose
                        + ". Set AWS Credentials on the catalog service, or the catalog properties s3.access-key-id and"
                        + " s3.secret-access-key, or client.credentials = default-chain");
        };
    }

    private static AwsCredentials key(String keyId, String secret, String token) {
        return token.isBlank()
                ? AwsBasicCredentials.create(keyId, secret)
                : AwsSessionCredentials.create(keyId, secret, token);
    }

    /** AWS quotes the session token when a signature does not match. */
    private AwsCredentials noted(AwsCredentials credentials) {
        retries.secrets().addIssued(credentials.secretAccessKey());
        if (credentials instanceof AwsSessionCredentials session) {
            retries.secrets().addIssued(session.sessionToken());
        }
        return credentials;
    }

    private synchronized AwsCredentialsProvider defaultChain() {
        if (defaultChain == null) {
            defaultChain = kept(DefaultCredentialsProvider.builder().build());
        }
        return defaultChain;
    }

    private synchronized AwsCredentialsProvider ofService(AwsIdentity chosen) {
        if (ofService == null) {
            ofService = ContextLoader.ours(() -> provider(chosen.source(), chosen.role()));
        }
        return ofService;
    }

    private AwsCredentialsProvider provider(AwsIdentity.Source source, AwsIdentity.@Nullable Role role) {
        return switch (source) {
            case AwsIdentity.WebIdentity web -> {
                AwsIdentity.Role assumed = Objects.requireNonNull(role);
                if (!Files.isReadable(web.tokenFile())) {
                    throw IcebergReadException.configuration("Cannot read the web identity token " + web.tokenFile());
                }
                yield kept(StsWebIdentityTokenFileCredentialsProvider.builder()
                        .stsClient(sts(assumed, AnonymousCredentialsProvider.create()))
                        .webIdentityTokenFile(web.tokenFile())
                        .roleArn(assumed.arn())
                        .roleSessionName(assumed.sessionName())
                        .build());
            }
            case AwsIdentity.FromProperties given -> {
                retries.secrets().addConfigured(given.properties());
                yield assuming(role, credentials(given.properties(), "STS"));
            }
            case AwsIdentity.Profile profile ->
                assuming(
                        role,
                        kept(ProfileCredentialsProvider.builder()
                                .profileFile(ProfileFileSupplier.defaultSupplier())
                                .profileName(profile.name())
                                .build()));
            case AwsIdentity.Provided provided -> assuming(role, foreign(provided.service()));
        };
    }

    private AwsCredentialsProvider assuming(AwsIdentity.@Nullable Role role, AwsCredentialsProvider caller) {
        return role == null
                ? caller
                : kept(StsAssumeRoleCredentialsProvider.builder()
                        .stsClient(sts(role, caller))
                        .refreshRequest(request -> request.roleArn(role.arn())
                                .roleSessionName(role.sessionName())
                                .externalId(role.externalId()))
                        .build());
    }

    private StsClient sts(AwsIdentity.Role role, AwsCredentialsProvider caller) {
        StsClientBuilder builder = Aws.configure(
                        StsClient.builder(), Aws.region(service).orElse(Region.US_EAST_1), retries)
                .credentialsProvider(caller)
                .httpClient(kept(network.newAwsClient(service)));
        if (role.endpoint() != null) {
            builder.endpointOverride(URI.create(role.endpoint()));
        }
        return kept(builder.build());
    }

    /** The service makes a new provider on each call, and it is the provider that remembers a session. */
    private static AwsCredentialsProvider foreign(ControllerService service) {
        ForeignObject provider = new ForeignObject(service).get("getAwsCredentialsProvider");
        return () -> {
            try {
                ForeignObject given = provider.get("resolveCredentials");
                return key(
                        given.get("accessKeyId").target().toString(),
                        given.get("secretAccessKey").target().toString(),
                        given.method("sessionToken").isPresent()
                                ? given.get("sessionToken").target().toString()
                                : "");
            } catch (RuntimeException failure) {
                throw ForeignFailures.translate(failure, RemoteFailure.Reaction.GIVE_UP);
            }
        };
    }

    private <T extends SdkAutoCloseable> T kept(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public synchronized void close() {
        opened.forEach(SdkAutoCloseable::close);
    }
}
