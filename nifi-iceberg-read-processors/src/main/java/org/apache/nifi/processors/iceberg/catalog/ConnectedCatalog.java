package org.apache.nifi.processors.iceberg.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataReader;
import org.apache.nifi.processors.iceberg.catalog.source.NotIceberg;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.nar.ContextLoader;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.storage.Storage;

/** An open catalog of any kind: finds a table by the name that a user typed, and explains what goes wrong. */
final class ConnectedCatalog implements OpenCatalog {
    private static final int NEWEST_FORMAT = 3;
    private static final int MOST_NAMES_SHOWN = 20;

    private final CatalogClient tables;
    private final Storage storage;
    private final Retries retries;
    /** The tables behind names that the catalog refuses, which would be refused again after all retries. */
    private final Map<TableIdentifier, TableIdentifier> respelled = new ConcurrentHashMap<>();

    ConnectedCatalog(CatalogClient tables, Storage storage, Retries retries) {
        this.tables = tables;
        this.storage = storage;
        this.retries = retries;
    }

    @Override
    public Table load(TableIdentifier name, MemoryAccount memory) {
        return explaining("Cannot load table " + name, retries.secrets(), () -> {
            Table table = MetadataReader.charging(memory, () -> findAsMeant(name));
            checkReadable(table);
            return table;
        });
    }

    @Override
    public Optional<Table> find(TableIdentifier name, Revision revision, MemoryAccount memory) {
        return explaining("Cannot load table " + name, retries.secrets(), () -> {
            try {
                Optional<Table> table =
                        MetadataReader.charging(memory, () -> revision.unlessUnchanged(() -> tables.find(name)));
                table.ifPresent(ConnectedCatalog::checkReadable);
                return table;
            } catch (IcebergReadException failure) {
                if (failure.getCause() instanceof NotIceberg) {
                    return Optional.empty();
                }
                throw failure;
            }
        });
    }

    @Override
    public List<TableIdentifier> list(Namespace typed) {
        return explaining("Cannot list the tables of '" + typed + "'", retries.secrets(), () -> {
            List<TableIdentifier> exact = tablesIn(typed);
            if (!exact.isEmpty()) {
                return exact;
            }
            tables.probe();
            Namespace matched = inAnyCase(typed);
            return matched.equals(typed) ? exact : tablesIn(matched);
        });
    }

    @Override
    public List<TableIdentifier> show(CatalogEntry kind, Namespace typed) {
        return explaining("Cannot list '" + typed + "'", retries.secrets(), () -> {
            Namespace namespace = inAnyCase(typed);
            List<String> names =
                    switch (kind) {
                        case NAMESPACE -> tables.namespaces(namespace);
                        case TABLE -> tables.tableNames(namespace);
                        case VIEW -> tables.viewNames(namespace);
                    };
            return names.stream()
                    .filter(name -> !name.isEmpty())
                    .distinct()
                    .sorted()
                    .map(name -> TableIdentifier.of(namespace, name))
                    .filter(name -> tables.isEntry(kind, name))
                    .toList();
        });
    }

    @Override
    public Optional<ViewMetadata> findView(TableIdentifier name) {
        return explaining("Cannot load view " + name, retries.secrets(), () -> tables.findView(name));
    }

    private List<TableIdentifier> tablesIn(Namespace namespace) {
        try {
            return tables.tableNames(namespace).stream()
                    .filter(name -> !name.isEmpty() && LogText.isOneLine(name))
                    .distinct()
                    .sorted()
                    .map(name -> TableIdentifier.of(namespace, name))
                    .toList();
        } catch (NoSuchNamespaceException missing) {
            return List.of();
        }
    }

    @Override
    public void probe() {
        explaining("Cannot use the catalog", retries.secrets(), () -> {
            tables.probe();
            return tables;
        });
    }

    static <T> T explaining(String context, Secrets secrets, Supplier<T> work) {
        try {
            return ContextLoader.ours(work);
        } catch (RuntimeException failure) {
            throw secrets.hide(Failures.withContext(context, failure));
        }
    }

    private Namespace inAnyCase(Namespace typed) {
        List<String> levels = new ArrayList<>();
        for (String level : typed.levels()) {
            Namespace parent = Namespace.of(levels.toArray(String[]::new));
            levels.add(match(level, listed(() -> tables.namespaces(parent))));
        }
        return Namespace.of(levels.toArray(String[]::new));
    }

    private Table findAsMeant(TableIdentifier typed) {
        TableIdentifier name = respelled.getOrDefault(typed, typed);
        Optional<Table> table;
        try {
            table = tables.find(name);
        } catch (IcebergReadException failure) {
            // A catalog such as SeaweedFS calls a name with capitals invalid, rather than missing.
            TableIdentifier lower = name.toLowerCase();
            if (lower.equals(name) || !lower.equals(listedAs(name))) {
                throw failure;
            }
            respelled.put(typed, lower);
            table = tables.find(lower);
        }
        return table.orElseGet(() -> findInAnyCase(name));
    }

    private TableIdentifier listedAs(TableIdentifier name) {
        Namespace namespace = inAnyCase(name.namespace());
        return TableIdentifier.of(namespace, match(name.name(), listed(() -> tables.tableNames(namespace))));
    }

    private Table findInAnyCase(TableIdentifier name) {
        Namespace namespace = inAnyCase(name.namespace());
        List<String> names = listed(() -> tables.tableNames(namespace));
        TableIdentifier matched = TableIdentifier.of(namespace, match(name.name(), names));
        Optional<Table> table = matched.equals(name) ? Optional.empty() : tables.find(matched);
        return table.orElseThrow(
                () -> IcebergReadException.configuration("Table does not exist" + shown(namespace, names)));
    }

    /** A user who may read a table need not be allowed to list its neighbours. */
    private static List<String> listed(Supplier<List<String>> listing) {
        try {
            return listing.get();
        } catch (RuntimeException failure) {
            if (Failures.mayPass(failure)) {
                throw failure;
            }
            return List.of();
        }
    }

    private static String match(String typed, List<String> names) {
        List<String> matches = names.stream()
                .filter(typed::equalsIgnoreCase)
                .distinct()
                .sorted()
                .toList();
        if (matches.isEmpty() || matches.contains(typed)) {
            return typed;
        }
        if (matches.size() > 1) {
            throw IcebergReadException.configuration("The name '%s' is ambiguous: %s differ only in letter case"
                    .formatted(typed, String.join(" and ", matches)));
        }
        return matches.getFirst();
    }

    private static String shown(Namespace namespace, List<String> names) {
        if (names.isEmpty()) {
            return "";
        }
        String first = names.stream().sorted().limit(MOST_NAMES_SHOWN).collect(Collectors.joining(", "));
        return ". The namespace '" + namespace + "' holds " + first
                + (names.size() > MOST_NAMES_SHOWN ? " and more" : "");
    }

    private static void checkReadable(Table table) {
        int version = TableUtil.formatVersion(table);
        if (version > NEWEST_FORMAT) {
            throw IcebergReadException.unsupported(
                    "The table has format version " + version + ", and versions 1 to 3 can be read");
        }
        if (table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
            throw IcebergReadException.unsupported("The table uses Iceberg's encryption, which is not supported");
        }
    }

    @Override
    public void close() {
        retries.close();
        try (storage) {
            tables.close();
        }
    }
}
