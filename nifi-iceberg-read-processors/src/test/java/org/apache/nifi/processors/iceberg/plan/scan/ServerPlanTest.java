package org.apache.nifi.processors.iceberg.plan.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.service.IcebergRestCatalogService;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerPlanTest {
    private static final Schema SCHEMA = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

    @TempDir
    Path folder;

    @Test
    void aCatalogThatAsksToPlanIsAskedAndItsSplitsCanBeStored() {
        Warehouse warehouse = new Warehouse(folder);
        Table local = warehouse.create("t", SCHEMA);
        TableWriter writer = new TableWriter(local);
        DataFile first = writer.append(writer.row(1L), writer.row(2L)).getFirst();
        LongStream.range(3, 7).forEach(id -> writer.append(writer.row(id)));
        DeleteFile deletes = writer.positionDeletes(first, 0);
        local.newRowDelta().addDeletes(deletes).commit();

        try (RestCatalogServer server = new RestCatalogServer(warehouse.catalog());
                OpenCatalog catalog = IcebergCatalogFactory.open(
                        new Services().enable(new IcebergRestCatalogService(), Map.of("catalog-uri", server.uri())),
                        Map.of())) {
            server.configureTables(Map.of("scan-planning-mode", "server"));
            Table table = catalog.load(TableIdentifier.of("db", "t"));
            ReadSpec spec = Steps.spec(Steps.whole(table), RowKind.INSERTED);

            Split split = Steps.splits(table, spec, Expressions.lessThan("id", 5), Steps.SPLIT_BYTES)
                    .getFirst();
            Split resolved = Steps.stored(table, spec, split, new SplitResolver(MemoryBudget.shared()));

            assertThat(server.requests())
                    .filteredOn(request -> request.path().endsWith("/plan"))
                    .hasSize(2);
            assertThat(ListedFiles.locations(resolved.slices()))
                    .hasSize(3)
                    .isSorted()
                    .isEqualTo(ListedFiles.locations(split.slices()));
            assertThat(resolved.slices())
                    .flatMap(FileSlice::deletes)
                    .extracting(DeleteFile::location)
                    .containsExactly(deletes.location());
            assertThat(Batches.drain(SnapshotPlanner.files(
                            PinnedTable.current(table), Expressions.alwaysTrue(), Set.of(1), TestResources.of(1))))
                    .hasSize(5)
                    .allSatisfy(slice -> assertThat(slice.file().lowerBounds()).containsOnlyKeys(1));

            local.updateSchema().renameColumn("id", "number").commit();
            assertThat(ListedFiles.planned(
                            PinnedTable.current(catalog.load(TableIdentifier.of("db", "t"))),
                            Expressions.lessThan("number", 5)))
                    .hasSizeGreaterThanOrEqualTo(3);
        }
    }
}
