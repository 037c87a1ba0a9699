package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.TpcdsTables;
import org.apache.nifi.processors.iceberg.fixtures.TpchTables;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;

/** The benchmark's tables, which are written on first use and kept in a folder. */
record BenchTables(Path folder) {
    /** In DuckDB's SQL, the rows that {@link #withDeletes} keeps. */
    static final String KEPT_ROWS = "file_row_number * 2654435761 % 4294967296 % 100 >= 5";

    TpchTables atScale(String scale) {
        return new TpchTables(folder.resolve("tpch-" + scale), Double.parseDouble(scale));
    }

    TpcdsTables tpcds() {
        return new TpcdsTables(folder.resolve("tpcds-1"));
    }

    Table customers(int rows) {
        Warehouse warehouse = new Warehouse(folder.resolve("customers"));
        TableIdentifier name = TableIdentifier.of(Warehouse.NAMESPACE, "customers");
        return warehouse.catalog().tableExists(name)
                ? warehouse.catalog().loadTable(name)
                : Lookups.create(warehouse, name.name(), rows);
    }

    /** The same data files, with a scattered 5% of their rows deleted: by positions in version 2, and by vectors in 3. */
    Table withDeletes(TpchTables tables, int formatVersion) {
        Table clean = tables.table("lineitem");
        Warehouse warehouse = tables.warehouse();
        TableIdentifier name = TableIdentifier.of(Warehouse.NAMESPACE, "lineitem_v" + formatVersion + "_deletes");
        if (!warehouse.catalog().tableExists(name)) {
            warehouse.create(
                    name.name(),
                    clean.schema(),
                    PartitionSpec.unpartitioned(),
                    Map.of("format-version", "" + formatVersion));
        }
        Table table = warehouse.catalog().loadTable(name);
        if (table.currentSnapshot() == null) {
            RowDelta delta = table.newRowDelta();
            for (DataFile file : dataFiles(clean)) {
                long[] positions = LongStream.range(0, file.recordCount())
                        .filter(position -> position * 2654435761L % 4294967296L % 100 < 5)
                        .toArray();
                delta.addRows(file).addDeletes(new TableWriter(table).positionDeletes(file, positions));
            }
            delta.commit();
        }
        return table;
    }

    /** The properties that lead a processor to one of these tables, through a new catalog service. */
    static Map<String, String> address(Group group, Table table) {
        List<String> parts = List.of(table.location().split("/" + Warehouse.NAMESPACE + "/(?=[^/]+$)"));
        Service catalog = group.service("IcebergHadoopCatalogService", Map.of("warehouse-location", parts.getFirst()));
        return Map.of(
                "catalog-service",
                catalog.enable().id(),
                "catalog-namespace",
                Warehouse.NAMESPACE,
                "table-name",
                parts.getLast());
    }

    static List<DataFile> dataFiles(Table table) {
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().includeColumnStats().planFiles()) {
            return StreamSupport.stream(tasks.spliterator(), false)
                    .map(FileScanTask::file)
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static Path path(DataFile file) {
        return Path.of(file.location().replaceFirst("^file:/+", "/"));
    }
}
