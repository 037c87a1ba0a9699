package org.apache.nifi.processors.iceberg.storage.s3;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.nar.ContextLoader;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.remote.identity.AwsSignIn;
import org.apache.nifi.processors.iceberg.storage.driver.RequestSigner;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.apache.nifi.processors.iceberg.storage.file.RangeResponse;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * S3 and compatible stores. One client serves each address, whatever the credentials. Iceberg's S3FileIO binds a client
 * to its credentials, and looks for ambient ones when it has none.
 */
final class S3Stores implements AutoCloseable {
    private static final Pattern LOCATION = Pattern.compile("(?s)\\w+://([^/]+)/?(.*)");
    private static final List<String> ADDRESS = List.of(
            S3FileIOProperties.ENDPOINT,
            S3FileIOProperties.PATH_STYLE_ACCESS,
            S3FileIOProperties.DUALSTACK_ENABLED,
            S3FileIOProperties.ACCELERATION_ENABLED,
            S3FileIOProperties.USE_ARN_REGION_ENABLED,
            S3FileIOProperties.CROSS_REGION_ACCESS_ENABLED);

    private final AwsSignIn aws;
    private final SdkHttpClient connections;
    private final Retries retries;
    private final Map<Address, S3Client> clients = new ConcurrentHashMap<>();

    private record Address(Map<String, String> properties, Optional<Region> region) {}

    S3Stores(SdkHttpClient connections, AwsSignIn aws, Retries retries) {
        this.retries = retries;
        this.aws = aws;
        this.connections = connections;
    }

    /** @param signer is used only if there are no credentials */
    @SuppressWarnings("deprecation")
    Store store(Map<String, String> properties, @Nullable RequestSigner signer) {
        boolean keyless = Collections.disjoint(properties.keySet(), Aws.IDENTITY);
        Consumer<AwsRequestOverrideConfiguration.Builder> signing;
        if (keyless && signer != null) {
            signing =
                    call -> call.credentialsProvider(RemoteSigning.PLACEHOLDER).signer(new RemoteSigning(signer));
        } else if (keyless && Boolean.parseBoolean(properties.get(S3FileIOProperties.REMOTE_SIGNING_ENABLED))) {
            throw IcebergReadException.configuration("The catalog offers to sign the requests to S3, but Access"
                    + " Delegation is None. Change that, or set AWS Credentials on the catalog service");
        } else {
            AwsCredentialsProvider credentials = aws.credentials(properties, "S3");
            signing = call -> call.credentialsProvider(credentials);
        }
        Map<String, String> address = new HashMap<>(properties);
        address.keySet().retainAll(ADDRESS);
        S3Client client = clients.computeIfAbsent(
                new Address(address, Aws.region(properties)), key -> ContextLoader.ours(() -> newClient(key)));
        return new S3Store(client, signing, properties);
    }

    private S3Client newClient(Address address) {
        S3ClientBuilder builder = Aws.configure(
                        S3Client.builder(), address.region().orElse(Region.US_EAST_1), retries)
                .httpClient(connections)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
        S3FileIOProperties settings = new S3FileIOProperties(address.properties());
        settings.applyServiceConfigurations(builder);
        if (settings.endpoint() != null) {
            builder.endpointOverride(StorageProperties.endpoint(S3FileIOProperties.ENDPOINT, settings.endpoint()));
        } else if (address.region().isEmpty()) {
            builder.crossRegionAccessEnabled(true);
        }
        return builder.build();
    }

    @Override
    public void close() {
        clients.values().forEach(S3Client::close);
        connections.close();
    }

    private static final class S3Store implements Store {
        private final S3Client client;
        private final Consumer<AwsRequestOverrideConfiguration.Builder> signing;
        private final Map<String, String> properties;

        S3Store(
                S3Client client,
                Consumer<AwsRequestOverrideConfiguration.Builder> signing,
                Map<String, String> properties) {
            this.client = client;
            this.signing = signing;
            this.properties = properties;
        }

        @Override
        public Status status(String location) throws IOException {
            return open(location, 0, RangeResponse.SMALL_FILE_BYTES).status();
        }

        @Override
        public RangeResponse open(String location, long start, long end) {
            Matcher parts = parse(location);
            GetObjectRequest.Builder request = GetObjectRequest.builder()
                    .bucket(bucket(parts))
                    .key(parts.group(2))
                    .range(RangeResponse.header(start, end))
                    .overrideConfiguration(signing);
            if (S3FileIOProperties.SSE_TYPE_CUSTOM.equalsIgnoreCase(properties.get(S3FileIOProperties.SSE_TYPE))) {
                request.sseCustomerAlgorithm("AES256")
                        .sseCustomerKey(properties.get(S3FileIOProperties.SSE_KEY))
                        .sseCustomerKeyMD5(properties.get(S3FileIOProperties.SSE_MD5));
            }
            try {
                ResponseInputStream<GetObjectResponse> body = client.getObject(request.build());
                long length = Objects.requireNonNullElse(body.response().contentLength(), -1L);
                return RangeResponse.of(start, body.response().contentRange(), length, body, body::abort);
            } catch (NoSuchKeyException missing) {
                throw Store.missing(location);
            } catch (SdkException failure) {
                if (failure instanceof S3Exception answer && answer.statusCode() == RangeResponse.PAST_THE_END) {
                    return RangeResponse.empty();
                }
                throw Aws.failure(failure);
            }
        }

        @Override
        public List<String> children(String folder) {
            Matcher parts = parse(folder + "/");
            String prefix = parts.group(2);
            List<String> keys = new ArrayList<>();
            try {
                for (ListObjectsV2Response page : client.listObjectsV2Paginator(request -> request.bucket(bucket(parts))
                        .prefix(prefix)
                        .delimiter("/")
                        .overrideConfiguration(signing))) {
                    page.contents().forEach(object -> keys.add(object.key()));
                    page.commonPrefixes().forEach(child -> keys.add(child.prefix()));
                }
            } catch (SdkException failure) {
                throw Aws.failure(failure);
            }
            return keys.stream()
                    .map(key -> key.substring(prefix.length()).replace("/", ""))
                    .toList();
        }

        private String bucket(Matcher parts) {
            return properties.getOrDefault(S3FileIOProperties.ACCESS_POINTS_PREFIX + parts.group(1), parts.group(1));
        }

        private static Matcher parse(String location) {
            Matcher parts = LOCATION.matcher(location);
            if (!parts.matches()) {
                throw IcebergReadException.data(location + " names no S3 bucket");
            }
            return parts;
        }
    }
}
