package org.apache.nifi.processors.iceberg.catalog.glue;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataFiles;
import org.apache.nifi.processors.iceberg.catalog.source.NotIceberg;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.Database;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;

/** The AWS Glue Data Catalog, which records each Iceberg table's metadata file in the table's parameters. */
final class GlueCatalog implements CatalogClient {
    private final @Nullable String catalogId;
    private final Storage storage;
    private final Retries retries;
    private final SdkHttpClient connections;
    private final GlueClient client;

    /** @param service the service's properties, without any override */
    GlueCatalog(GlueSource source, Map<String, String> service, Storage storage, Retries retries) {
        this.catalogId = source.catalogId();
        this.storage = storage;
        this.retries = retries;
        source.network().addSecretsTo(retries.secrets());
        Region region =
                Aws.region(service).orElseThrow(() -> IcebergReadException.configuration("Glue needs an AWS Region"));
        AwsCredentialsProvider credentials = storage.signIns().aws().credentials(service, "Glue");
        GlueClientBuilder builder =
                Aws.configure(GlueClient.builder(), region, retries).credentialsProvider(credentials);
        if (source.endpoint() != null) {
            builder.endpointOverride(URI.create(source.endpoint()));
        }
        this.connections = source.network().newAwsClient(service);
        this.client = builder.httpClient(connections).build();
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        if (name.namespace().length() != 1) {
            throw IcebergReadException.configuration("In Glue the namespace is the name of one database");
        }
        return call(glue -> Optional.ofNullable(glue.getTable(request -> request.catalogId(catalogId)
                                        .databaseName(name.namespace().level(0))
                                        .name(name.name()))
                                .table())
                        .orElseThrow(() -> new RemoteFailure(RemoteFailure.Reaction.RETRY, "Its answer was empty"))
                        .parameters())
                .map(parameters -> {
                    String location = parameters.get("metadata_location");
                    if (location == null || !"iceberg".equalsIgnoreCase(parameters.get("table_type"))) {
                        throw NotIceberg.because("It is in Glue, but is not an Iceberg table");
                    }
                    return MetadataFiles.open(name, location, storage);
                });
    }

    @Override
    public List<String> namespaces(Namespace parent) {
        if (!parent.isEmpty()) {
            return List.of();
        }
        return call(glue -> glue.getDatabasesPaginator(request -> request.catalogId(catalogId)).stream()
                        .flatMap(page -> page.databaseList().stream())
                        .map(Database::name)
                        .toList())
                .orElse(List.of());
    }

    @Override
    public List<String> tableNames(Namespace namespace) {
        return call(glue ->
                        glue
                                .getTablesPaginator(
                                        request -> request.catalogId(catalogId).databaseName(namespace.level(0)))
                                .stream()
                                .flatMap(page -> page.tableList().stream())
                                .map(table -> table.name())
                                .toList())
                .orElse(List.of());
    }

    private <T> Optional<T> call(Function<GlueClient, T> request) {
        return retries.call("The Glue catalog", () -> client, glue -> {
            try {
                return Optional.of(request.apply(glue));
            } catch (EntityNotFoundException missing) {
                return Optional.empty();
            } catch (SdkException failure) {
                throw Aws.failure(failure);
            }
        });
    }

    @Override
    public void close() {
        client.close();
        connections.close();
    }
}
