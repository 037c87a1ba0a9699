package org.apache.nifi.processors.iceberg.flow.query;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;
import org.jspecify.annotations.Nullable;

/** The tables that the queries of one trigger read. Each is loaded once, so all the queries see one snapshot of it. */
public final class PinnedTables implements TableResolver {
    private static final String INPUT = "FLOWFILE";
    private static final String OWN_TABLE = "THIS_TABLE";

    private final OpenCatalog catalog;
    private final Function<TableIdentifier, Table> loader;
    private final @Nullable HeldTable input;
    private final TableIdentifier mainName;
    private final PinnedTable main;
    private final Map<TableIdentifier, PinnedTable> byName = new LinkedHashMap<>();

    /** @param main the processor's own table, at its version; any other is read as it is now */
    public PinnedTables(
            OpenCatalog catalog,
            Function<TableIdentifier, Table> loader,
            TableIdentifier mainName,
            PinnedTable main,
            @Nullable HeldTable input) {
        this.input = input;
        this.catalog = catalog;
        this.loader = loader;
        this.mainName = mainName;
        this.main = main;
        byName.put(mainName, main);
    }

    @Override
    public synchronized PinnedTable resolve(List<String> name) {
        if (isWord(name, OWN_TABLE)) {
            return main;
        }
        try {
            return byName.computeIfAbsent(identifierOf(name), this::load);
        } catch (IcebergReadException failure) {
            throw namesInput(name) && failure.kind() == ErrorKind.CONFIGURATION
                    ? IcebergReadException.configuration(
                            "The table FLOWFILE needs a Record Reader and an input FlowFile")
                    : failure;
        }
    }

    public static boolean namesInput(List<String> name) {
        return isWord(name, INPUT);
    }

    private static boolean isWord(List<String> name, String word) {
        return name.size() == 1 && name.getFirst().equalsIgnoreCase(word);
    }

    @Override
    public @Nullable HeldTable held(List<String> name) {
        if (input == null || !namesInput(name)) {
            return null;
        }
        if (input.type().fields().isEmpty()) {
            throw IcebergReadException.data(
                    "The table FLOWFILE has no columns, since the Record Reader found no field in the FlowFile. Give the reader a schema, or route empty FlowFiles around this processor");
        }
        return input;
    }

    @Override
    public Optional<ViewMetadata> view(List<String> name) {
        return catalog.findView(identifierOf(name));
    }

    @Override
    public List<String> namespaceOf(List<String> name) {
        return List.of(identifierOf(name).namespace().levels());
    }

    @Override
    public List<TableIdentifier> list(CatalogEntry kind, List<String> namespace) {
        return catalog.show(
                kind,
                namespace.isEmpty() && kind != CatalogEntry.NAMESPACE
                        ? mainName.namespace()
                        : Namespace.of(namespace.toArray(String[]::new)));
    }

    private TableIdentifier identifierOf(List<String> name) {
        return name.size() == 1
                ? TableIdentifier.of(mainName.namespace(), name.getFirst())
                : TableIdentifier.of(name.toArray(String[]::new));
    }

    /** Another spelling of a name must not give another snapshot. */
    private PinnedTable load(TableIdentifier name) {
        Table table = loader.apply(name);
        return byName.values().stream()
                .filter(pinned -> pinned.table().location().equals(table.location())
                        && History.identityOf(pinned.table()).equals(History.identityOf(table)))
                .findFirst()
                .orElseGet(() -> PinnedTable.current(table));
    }

    String location() {
        return main.table().location();
    }

    /** The processor's table, and a JSON object with the snapshot of every table that is pinned so far. */
    synchronized Map<String, String> attributes() {
        ObjectNode snapshots = JsonNodeFactory.instance.objectNode();
        // As text, since many JSON readers round a 64-bit number.
        byName.forEach((name, pinned) -> snapshots.put(name.toString(), Objects.toString(snapshotIdOf(pinned), "")));
        Map<String, String> attributes = new HashMap<>(Attributes.ofTable(mainName, snapshotIdOf(main)));
        attributes.put(Attributes.SNAPSHOT_IDS, snapshots.toString());
        return attributes;
    }

    private static @Nullable Long snapshotIdOf(PinnedTable pinned) {
        Snapshot snapshot = pinned.snapshot();
        return snapshot == null ? null : snapshot.snapshotId();
    }
}
