package org.apache.nifi.processors.iceberg.plan.manifest;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** The live files of one manifest. They come without statistics if those cannot be decoded. */
public final class ManifestEntries implements Source<ContentFile<?>> {
    private static final Set<String> STATISTICS =
            Set.of("value_counts", "null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds");
    private static final List<String> ALL = DataFile.getType(Types.StructType.of()).fields().stream()
            .map(Types.NestedField::name)
            .toList();
    private static final List<String> WITH_STATISTICS = ALL.stream()
            .filter(name -> !name.equals(DataFile.COLUMN_SIZES.name()))
            .toList();
    private static final List<String> WITHOUT_STATISTICS =
            WITH_STATISTICS.stream().filter(name -> !STATISTICS.contains(name)).toList();

    private final ManifestFile manifest;
    private final FileIO io;
    private final TableLayout layout;
    private final Runnable miscounted;
    private List<String> columns;
    private long rows;
    private @Nullable ManifestReader<?> reader;
    private @Nullable Iterator<? extends ContentFile<?>> files;
    private long given;

    /** @param miscounted is run if the files' rows do not add up to what the manifest list says */
    ManifestEntries(ManifestFile manifest, FileIO io, TableLayout layout, boolean statistics, Runnable miscounted) {
        this.miscounted = miscounted;
        this.manifest = manifest;
        this.io = io;
        this.layout = layout;
        this.columns = statistics ? WITH_STATISTICS : WITHOUT_STATISTICS;
    }

    /** With the sizes of the columns too, which planning never needs. */
    static ManifestEntries whole(ManifestFile manifest, FileIO io, TableLayout layout) {
        ManifestEntries entries = new ManifestEntries(manifest, io, layout, true, () -> {});
        entries.columns = ALL;
        return entries;
    }

    public static RuntimeException failure(ManifestFile manifest, Throwable cause) {
        return Failures.withContext("Cannot read manifest " + manifest.path(), cause);
    }

    @Override
    public @Nullable ContentFile<?> next() {
        try {
            return advance();
        } catch (ClassCastException | IllegalArgumentException malformed) {
            if (columns.equals(WITHOUT_STATISTICS)) {
                throw failure(manifest, malformed);
            }
            columns = WITHOUT_STATISTICS;
            close();
            files = null;
            return next();
        } catch (RuntimeException failure) {
            throw failure(manifest, failure);
        }
    }

    private @Nullable ContentFile<?> advance() {
        if (files == null) {
            files = open();
        }
        if (files.hasNext()) {
            ContentFile<?> file = files.next();
            given++;
            rows += file.recordCount();
            return file;
        }
        // Avro ends quietly at a cut. Some writers record a wrong length or a wrong count, so both must show it.
        if (given < ManifestLists.liveFiles(manifest)
                && io.newInputFile(manifest.path()).getLength() < manifest.length()) {
            throw IcebergReadException.data(
                    "the file is truncated after " + given + " of its " + ManifestLists.liveFiles(manifest) + " files");
        }
        if (manifest.content() == ManifestContent.DATA
                && ManifestLists.liveRows(manifest) >= 0
                && ManifestLists.liveRows(manifest) != rows) {
            miscounted.run();
        }
        return null;
    }

    private Iterator<? extends ContentFile<?>> open() {
        ManifestInput input = new ManifestInput(io, manifest, layout);
        // A partition value that cannot be found would read as NULL. The files get none instead.
        int specId = manifest.partitionSpecId();
        Map<Integer, PartitionSpec> specs = Map.of(
                specId,
                input.hasPartitionValues()
                        ? layout.spec(specId)
                        : PartitionSpec.builderFor(new Schema())
                                .withSpecId(specId)
                                .build());
        ReadOnlyFileIO opened = location -> input;
        reader = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, opened, specs)
                : ManifestFiles.readDeleteManifest(manifest, opened, specs);
        Iterator<? extends ContentFile<?>> entries = reader.select(columns).iterator();
        for (long skipped = 0; skipped < given; skipped++) {
            entries.next();
        }
        return entries;
    }

    @Override
    public void close() {
        try {
            if (reader != null) {
                reader.close();
            }
        } catch (IOException failure) {
            throw failure(manifest, failure);
        }
    }
}
