package org.apache.nifi.processors.iceberg.testing;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.ImmutableSQLViewRepresentation;
import org.apache.iceberg.view.ImmutableViewVersion;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewVersion;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.TableResolver;

/** Makes the metadata of views, as an engine would store it. */
public final class Views {
    private Views() {}

    /** @param types of the columns, which are named c1, c2 and so on */
    public static ViewMetadata of(String dialect, String sql, List<String> types) {
        Schema schema = new Schema(IntStream.rangeClosed(1, types.size())
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.fromTypeName(types.get(id - 1))))
                .toList());
        ViewVersion version = ImmutableViewVersion.builder()
                .versionId(1)
                .schemaId(0)
                .timestampMillis(1)
                .defaultNamespace(Namespace.of(Warehouse.NAMESPACE))
                .addRepresentations(ImmutableSQLViewRepresentation.builder()
                        .dialect(dialect)
                        .sql(sql)
                        .build())
                .build();
        return ViewMetadata.builder()
                .setLocation("file:/view")
                .setCurrentVersion(version, schema)
                .build();
    }

    /** A view of Spark's, with one column of longs. */
    public static void create(ViewCatalog catalog, TableIdentifier name, String sql) {
        if (!catalog.viewExists(name)) {
            catalog.buildView(name)
                    .withSchema(of("spark", sql, List.of("long")).schema())
                    .withDefaultNamespace(name.namespace())
                    .withQuery("spark", sql)
                    .create();
        }
    }

    /** On a table named t, and one view named v. */
    public static Queries queries(Table table, String dialect, String sql, List<String> types) {
        return new Queries(new TableResolver() {
            @Override
            public PinnedTable resolve(List<String> name) {
                if (!name.getLast().equals("t")) {
                    throw IcebergReadException.configuration("No table " + name);
                }
                return PinnedTable.current(table);
            }

            @Override
            public Optional<ViewMetadata> view(List<String> name) {
                return Optional.of(of(dialect, sql, types))
                        .filter(view -> name.getLast().equals("v"));
            }
        });
    }
}
