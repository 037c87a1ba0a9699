package org.apache.nifi.processors.iceberg.catalog.bridge;

import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processors.iceberg.auth.CachedCredentials;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataFiles;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.nar.ForeignObject;
import org.apache.nifi.processors.iceberg.remote.ForeignFailures;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.storage.Storage;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.apache.nifi.processors.iceberg.storage.file.FileIOStore;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.storage.file.RemoteFile;
import org.apache.nifi.processors.iceberg.storage.file.Store;

/**
 * The catalog of Apache NiFi's own Iceberg service. That one is asked only where a table's metadata is and for the bytes
 * of files. This bundle's Iceberg reads them, so the two versions need not agree.
 */
final class BridgedCatalog implements CatalogClient {
    private static final String PEER = "The bridged catalog";

    private final ForeignObject service;
    private final Storage storage;
    private final Retries retries;

    BridgedCatalog(ControllerService service, Storage storage, Retries retries) {
        this.storage = storage;
        this.service = new ForeignObject(service);
        this.retries = retries;
    }

    @Override
    public Optional<Table> find(TableIdentifier name) {
        // Iceberg takes db.t.files for a metadata table, which has no operations.
        return load(name)
                .filter(table -> table.method("operations").isPresent())
                .map(table -> {
                    Object location = table.get("operations")
                            .get("current")
                            .get("metadataFileLocation")
                            .target();
                    Optional<Grant> signatures =
                            location.toString().matches("(?s)(abfs|wasb)s?://.*") ? adlsGrant(table) : Optional.empty();
                    if (signatures.isPresent()) {
                        CachedCredentials<Grant> grants = new CachedCredentials<>(
                                stale -> stale == null
                                        ? signatures.get()
                                        : adlsGrant(loadAgain(name)).orElse(stale),
                                Grant::expiry,
                                InstantSource.system());
                        FileIO own = storage.fileIO(location.toString(), grants);
                        return MetadataFiles.open(name, own.newInputFile(location.toString()), own);
                    }
                    // Loading the table again is the one way to new credentials that every catalog has.
                    CachedCredentials<Store> store = new CachedCredentials<>(
                            stale -> new FileIOStore(new ForeignFileIO(loadAgain(name))),
                            unused -> Optional.empty(),
                            InstantSource.system());
                    store.update(none -> new FileIOStore(new ForeignFileIO(table)));
                    FileIO io = new ReadOnlyFileIO() {
                        @Override
                        public InputFile newInputFile(String path) {
                            return newInputFile(path, RemoteFile.UNKNOWN_LENGTH);
                        }

                        @Override
                        public InputFile newInputFile(String path, long length) {
                            if (Storage.hasRemoteScheme(location.toString()) && !Storage.hasRemoteScheme(path)) {
                                throw Storage.localFileOfRemoteTable(path);
                            }
                            return new RemoteFile(path, length, store, retries);
                        }
                    };
                    return MetadataFiles.open(name, io.newInputFile(location.toString()), io);
                });
    }

    /**
     * The vended signatures of a table in ADLS, with which this bundle's own storage reads it. Iceberg's ADLS streams download
     * a file's first 4 MB whenever they are opened.
     */
    private Optional<Grant> adlsGrant(ForeignObject table) {
        ForeignObject io = table.get("io");
        if (!io.target().getClass().getSimpleName().equals("ADLSFileIO")) {
            return Optional.empty();
        }
        Map<String, String> properties = new HashMap<>();
        ((Map<?, ?>) io.get("properties").target())
                .forEach((name, value) -> properties.put(name.toString(), String.valueOf(value)));
        properties.keySet().removeIf(name -> !name.startsWith("adls."));
        retries.secrets().addIssued(properties);
        return properties.keySet().stream().anyMatch(name -> name.startsWith(StorageProperties.ADLS_SAS_TOKEN))
                ? Optional.of(new Grant(properties, List.of()))
                : Optional.empty();
    }

    private ForeignObject loadAgain(TableIdentifier name) {
        return load(name).orElseThrow(() -> IcebergReadException.configuration("The table " + name + " was dropped"));
    }

    private Optional<ForeignObject> load(TableIdentifier name) {
        return ask(catalog -> {
            Object identifier = catalog.create(
                    TableIdentifier.class.getName(), "of", namespace(catalog, name.namespace()), name.name());
            // A cached table would come with its old credentials.
            catalog.call("invalidateTable", identifier);
            return catalog.get("loadTable", identifier);
        });
    }

    @Override
    public List<String> namespaces(Namespace parent) {
        return names("listNamespaces", parent, child -> {
            String[] levels = (String[]) child.get("levels").target();
            return levels[levels.length - 1];
        });
    }

    @Override
    public List<String> tableNames(Namespace namespace) {
        return names(
                "listTables", namespace, table -> table.get("name").target().toString());
    }

    @Override
    public Optional<ViewMetadata> findView(TableIdentifier name) {
        return !hasViews()
                ? Optional.empty()
                : ask(catalog -> {
                            Object identifier = catalog.create(
                                    TableIdentifier.class.getName(),
                                    "of",
                                    namespace(catalog, name.namespace()),
                                    name.name());
                            Object metadata = catalog.get("loadView", identifier)
                                    .get("operations")
                                    .get("current")
                                    .target();
                            return catalog.create(ViewMetadataParser.class.getName(), "toJson", metadata)
                                    .toString();
                        })
                        .map(ViewMetadataParser::fromJson);
    }

    @Override
    public List<String> viewNames(Namespace namespace) {
        return hasViews()
                ? names(
                        "listViews",
                        namespace,
                        view -> view.get("name").target().toString())
                : List.of();
    }

    private boolean hasViews() {
        return ask(catalog -> Arrays.stream(catalog.target().getClass().getMethods())
                        .anyMatch(method -> method.getName().equals("loadView")))
                .orElse(false);
    }

    private List<String> names(String listing, Namespace namespace, Function<ForeignObject, String> nameOf) {
        return ask(catalog -> ((List<?>) catalog.get(listing, namespace(catalog, namespace))
                                .target())
                        .stream().map(ForeignObject::new).map(nameOf).toList())
                .orElse(List.of());
    }

    private static Object namespace(ForeignObject catalog, Namespace namespace) {
        return catalog.create(Namespace.class.getName(), "of", (Object) namespace.levels());
    }

    /** The service is asked for its catalog each time, as it owns it and may replace it. */
    private <T> Optional<T> ask(Function<ForeignObject, T> question) {
        Credentials<ForeignObject> signedIn = new Credentials<>() {
            @Override
            public ForeignObject current() {
                return service;
            }

            /** The service signs in by itself, so all that can be done is to ask once more. */
            @Override
            public boolean renew(ForeignObject refused) {
                return true;
            }
        };
        return retries.call(PEER, signedIn, provider -> {
            try {
                return Optional.of(question.apply(provider.get("getCatalog")));
            } catch (RuntimeException failure) {
                if (ForeignFailures.isMissing(failure)) {
                    return Optional.empty();
                }
                throw ForeignFailures.translate(
                        failure, ForeignFailures.isUnauthorized(failure) ? Reaction.SIGN_IN_AGAIN : Reaction.GIVE_UP);
            }
        });
    }
}
