package org.apache.nifi.processors.iceberg.remote;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.work.SharedThreads;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;

/** Sets up the AWS SDK so that it uses the credentials and the region that it is given, and looks for no others. */
public final class Aws implements AutoCloseable {
    /** The catalog property that asks for {@link #DEFAULT_CHAIN} or {@link #ANONYMOUS} in place of keys. */
    public static final String CREDENTIALS = "client.credentials";

    public static final String DEFAULT_CHAIN = "default-chain";
    public static final String ANONYMOUS = "anonymous";

    /** The properties that together say who is calling. They are never mixed from two sources. */
    public static final Set<String> IDENTITY = Set.of(
            CREDENTIALS,
            S3FileIOProperties.ACCESS_KEY_ID,
            S3FileIOProperties.SECRET_ACCESS_KEY,
            S3FileIOProperties.SESSION_TOKEN);

    private static final Set<String> EXPIRED = Set.of("ExpiredToken", "InvalidToken", "TokenRefreshRequired");

    private final Secrets secrets;
    private @Nullable DefaultCredentialsProvider defaultChain;

    public Aws(Secrets secrets) {
        this.secrets = secrets;
    }

    /** @param purpose what the credentials are for, to name it if there are none */
    public AwsCredentialsProvider credentials(Map<String, String> properties, String purpose) {
        String keyId = properties.get(S3FileIOProperties.ACCESS_KEY_ID);
        String secret = properties.get(S3FileIOProperties.SECRET_ACCESS_KEY);
        if (keyId != null && secret != null) {
            String token = properties.getOrDefault(S3FileIOProperties.SESSION_TOKEN, "");
            return StaticCredentialsProvider.create(
                    token.isBlank()
                            ? AwsBasicCredentials.create(keyId, secret)
                            : AwsSessionCredentials.create(keyId, secret, token));
        }
        return switch (properties.getOrDefault(CREDENTIALS, "")) {
            case DEFAULT_CHAIN -> this::ambientCredentials;
            case ANONYMOUS -> AnonymousCredentialsProvider.create();
            default ->
                throw IcebergReadException.configuration("There are no AWS credentials for " + purpose
                        + ". Set AWS Credentials on the catalog service, or the catalog properties s3.access-key-id and"
                        + " s3.secret-access-key, or client.credentials = default-chain");
        };
    }

    /** AWS quotes the session token when a signature does not match. */
    private AwsCredentials ambientCredentials() {
        AwsCredentials credentials = defaultChain().resolveCredentials();
        secrets.addIssued(credentials.secretAccessKey());
        if (credentials instanceof AwsSessionCredentials session) {
            secrets.addIssued(session.sessionToken());
        }
        return credentials;
    }

    private synchronized AwsCredentialsProvider defaultChain() {
        if (defaultChain == null) {
            defaultChain = DefaultCredentialsProvider.builder().build();
        }
        return defaultChain;
    }

    public static Optional<Region> region(Map<String, String> properties) {
        return Stream.of(
                        properties.get(AwsClientProperties.CLIENT_REGION),
                        properties.get("s3.region"),
                        System.getenv("AWS_REGION"))
                .filter(name -> name != null && !name.isBlank())
                .findFirst()
                .map(Region::of);
    }

    /** The client leaves retries to {@link Retries}, and each request brings its own credentials. */
    public static <B extends AwsClientBuilder<B, ?>> B configure(B builder, Region region, Retries retries) {
        Duration timeout = retries.readTimeout();
        return builder.region(region)
                .defaultsMode(DefaultsMode.STANDARD)
                .credentialsProvider(AnonymousCredentialsProvider.create())
                .overrideConfiguration(client -> client.retryStrategy(AwsRetryStrategy.doNotRetry())
                        .scheduledExecutorService(SharedThreads.TIMER)
                        .apiCallAttemptTimeout(timeout.isZero() ? null : timeout));
    }

    public static RuntimeException failure(SdkException thrown) {
        if (thrown instanceof AwsServiceException answer) {
            String code = Objects.requireNonNullElse(answer.awsErrorDetails().errorCode(), "");
            String message = Objects.requireNonNullElse(answer.awsErrorDetails().errorMessage(), "");
            RemoteFailure failure = RemoteFailure.ofStatus(
                    answer.statusCode(),
                    code + " " + message,
                    answer.awsErrorDetails()
                            .sdkHttpResponse()
                            .firstMatchingHeader("Retry-After")
                            .orElse(null));
            if (answer.isThrottlingException() || "RequestTimeout".equals(code)) {
                return failure.with(Reaction.RETRY);
            }
            // Stores answer an expired session as they answer a wrong key or a missing permission.
            return answer.statusCode() == 403 || EXPIRED.contains(code)
                    ? failure.with(Reaction.SIGN_IN_AGAIN)
                    : failure;
        }
        for (Throwable link = thrown; link != null; link = link.getCause()) {
            if (link instanceof IOException broken) {
                return new UncheckedIOException(broken.getMessage(), broken);
            }
        }
        Reaction reaction = thrown instanceof RetryableException || thrown instanceof ApiCallAttemptTimeoutException
                ? Reaction.RETRY
                : Reaction.GIVE_UP;
        return new RemoteFailure(reaction, String.valueOf(thrown.getMessage()));
    }

    @Override
    public synchronized void close() {
        if (defaultChain != null) {
            defaultChain.close();
        }
    }
}
