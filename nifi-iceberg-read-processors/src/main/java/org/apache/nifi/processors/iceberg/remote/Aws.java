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
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.work.SharedThreads;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;

/** Sets up the clients of the AWS SDK, and tells what their failures mean. */
public final class Aws {
    /** The catalog property that asks for {@link #DEFAULT_CHAIN} or {@link #ANONYMOUS} in place of keys. */
    public static final String CREDENTIALS = "client.credentials";

    public static final String DEFAULT_CHAIN = "default-chain";
    public static final String ANONYMOUS = "anonymous";

    /** Stands for an identity of the service that no property can express. Users cannot write it. */
    public static final String OF_SERVICE = "of-service";

    /** The properties that together say who is calling. They are never mixed from two sources. */
    public static final Set<String> IDENTITY = Set.of(
            CREDENTIALS,
            S3FileIOProperties.ACCESS_KEY_ID,
            S3FileIOProperties.SECRET_ACCESS_KEY,
            S3FileIOProperties.SESSION_TOKEN);

    private static final Set<String> EXPIRED = Set.of("ExpiredToken", "InvalidToken", "TokenRefreshRequired");

    private Aws() {}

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
}
