package org.apache.nifi.processors.iceberg.split;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link SplitDocument}. */
public final class SplitJson {
    static final int MOST_BYTES = 8 << 20;

    private static final String FORMAT = "nifi-iceberg-split";
    /** A split has the lowest version that can express it. Only a leap needs the second, whose step the first would misread. */
    private static final int VERSION = 2;
    /** Far more than a split of the largest size has, but few enough for the heap that a parsed value takes. */
    private static final int MOST_TOKENS = 600_000;

    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxTokenCount(MOST_TOKENS)
                            .build())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
    /** Keeps a split that is written within {@link #MOST_TOKENS}. */
    private static final int MOST_FILES = 40_000;

    private SplitJson() {}

    public static byte[] write(SplitDocument document) {
        ObjectNode root = JSON.createObjectNode()
                .put("format", FORMAT)
                .put("version", document.spec().step().isLeap() ? VERSION : 1);
        ObjectNode table = root.putObject("table");
        Arrays.stream(document.table().namespace().levels()).forEach(table.putArray("namespace")::add);
        table.put("name", document.table().name()).put("uuid", document.tableUuid());
        write(document.spec(), root.putObject("read"));
        root.put("key", document.key());
        if (document.changes() != null) {
            root.put("changes", JsonFields.spelling(document.changes()));
        }
        write(document.files(), root.putArray("manifests"));
        byte[] text = root.toString().getBytes(StandardCharsets.UTF_8);
        if (text.length > MOST_BYTES || document.files().size() > MOST_FILES) {
            throw IcebergReadException.unsupported(
                    "One commit changed " + document.files().size() + " files whose rows can cancel each other. "
                            + "They must stay in one split, which holds at most " + MOST_FILES + " files and "
                            + MOST_BYTES + " bytes. Read this commit with GetIceberg");
        }
        return text;
    }

    private static void write(ReadSpec spec, ObjectNode read) {
        // As strings, since many JSON tools round a 64-bit number.
        read.put("from-snapshot-id", Objects.toString(spec.step().fromSnapshotId(), null))
                .put("to-snapshot-id", Objects.toString(spec.step().toSnapshotId(), null))
                .put("schema-id", spec.step().schemaId())
                .put("rows", JsonFields.spelling(spec.kind()))
                .put("columns", spec.columns())
                .put("filter", spec.filter())
                .put("zone", spec.zone().getId())
                .put("now", spec.now().toString())
                .put("updates", JsonFields.spelling(spec.updates()))
                .put("key-columns", spec.keyColumns());
        Optional.ofNullable(spec.step().keptFrom()).ifPresent(kept -> read.put("from-snapshot", kept.json()));
        Optional.ofNullable(spec.step().keptTo()).ifPresent(kept -> read.put("to-snapshot", kept.json()));
    }

    private static void write(List<FileReference> references, ArrayNode manifests) {
        ArrayNode files = null;
        String current = null;
        for (FileReference reference : references) {
            FileReference.Entry entry = reference.entry();
            String manifest = entry == null ? null : entry.manifest();
            if (files == null || !Objects.equals(manifest, current)) {
                files = manifests.addObject().put("path", manifest).putArray("files");
                current = manifest;
            }
            ObjectNode file = files.addObject().put("path", reference.path());
            if (entry != null) {
                file.put("position", entry.position());
            }
            if (reference.range() != null) {
                file.put("start", reference.range().start())
                        .put("length", reference.range().length());
            }
        }
    }

    /** Refuses text that is damaged, oversized, foreign or of a later version, with the reason. */
    public static SplitDocument read(InputStream text) {
        JsonFields root = new JsonFields(parse(text), "");
        if (!FORMAT.equals(root.object().path("format").textValue())) {
            throw IcebergReadException.data(
                    "The content is not a split from ListIcebergSplits: its format is not " + FORMAT);
        }
        long version = root.number("version", 1, Integer.MAX_VALUE);
        if (version > VERSION) {
            throw IcebergReadException.unsupported("The split has version " + version
                    + ", and this bundle reads up to version " + VERSION + ". Upgrade the bundle on this node");
        }
        JsonFields table = root.object("table");
        List<String> levels = table.texts("namespace");
        return new SplitDocument(
                table.parsed(
                        "name",
                        "the name of a table in a valid namespace",
                        name -> TableIdentifier.of(Namespace.of(levels.toArray(String[]::new)), name)),
                table.text("uuid"),
                spec(root.object("read")),
                root.text("key"),
                root.has("changes") ? root.choice("changes", Phase.class) : null,
                files(root));
    }

    private static JsonNode parse(InputStream text) {
        try {
            byte[] bytes = text.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw IcebergReadException.data("The content is larger than " + MOST_BYTES
                        + " bytes, so it is not a split from ListIcebergSplits");
            }
            return JSON.readTree(new String(bytes, StandardCharsets.UTF_8));
        } catch (JsonProcessingException malformed) {
            // The parser's own message quotes the content, which may be anything.
            String where = malformed.getLocation() == null
                    ? "is nested or repeated beyond any split's"
                    : "breaks off or goes wrong at character "
                            + Math.max(0, malformed.getLocation().getCharOffset());
            throw IcebergReadException.data(
                    "The content is damaged, or is not a split from ListIcebergSplits: its JSON " + where);
        } catch (IOException failure) {
            throw new IcebergReadException(
                    ErrorKind.TRANSIENT, "Cannot read the split: " + failure.getMessage(), failure);
        }
    }

    private static ReadSpec spec(JsonFields read) {
        return new ReadSpec(
                new Step(
                        snapshotId(read, "from-snapshot-id"),
                        snapshotId(read, "to-snapshot-id"),
                        (int) read.number("schema-id", 0, Integer.MAX_VALUE),
                        kept(read, "from-snapshot"),
                        kept(read, "to-snapshot")),
                read.choice("rows", RowKind.class),
                read.text("columns"),
                read.text("filter"),
                read.parsed("zone", "a time zone", ZoneId::of),
                read.parsed("now", "an ISO-8601 instant", Instant::parse),
                read.choice("updates", UpdateStyle.class),
                read.text("key-columns"));
    }

    private static @Nullable KeptSnapshot kept(JsonFields read, String name) {
        return read.has(name) ? new KeptSnapshot(read.text(name)) : null;
    }

    private static @Nullable Long snapshotId(JsonFields read, String name) {
        return read.object().path(name).isNull() ? null : read.parsed(name, "a snapshot id", Long::valueOf);
    }

    private static List<FileReference> files(JsonFields root) {
        List<FileReference> references = new ArrayList<>();
        for (JsonFields manifest : root.objects("manifests")) {
            for (JsonFields file : manifest.objects("files")) {
                FileReference.Entry entry = manifest.has("path")
                        ? new FileReference.Entry(
                                manifest.text("path"), (int) file.number("position", 0, Integer.MAX_VALUE))
                        : null;
                FileReference.Range range = file.has("start") || file.has("length")
                        ? new FileReference.Range(
                                file.number("start", 0, FileSlice.OPEN_END),
                                file.number("length", 1, FileSlice.OPEN_END))
                        : null;
                references.add(new FileReference(file.text("path"), entry, range));
            }
        }

        return references;
    }
}
