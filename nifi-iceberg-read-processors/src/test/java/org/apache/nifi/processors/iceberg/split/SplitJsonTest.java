package org.apache.nifi.processors.iceberg.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitJsonTest {
    private static final SplitDocument DOCUMENT = new SplitDocument(
            TableIdentifier.of("sales", "eu.west", "orders"),
            "0b1f6a52-3c1e-4f0a-9d55-6f2f4c7f8a10",
            new ReadSpec(
                    new Step(-3051729675574597004L, 9223372036854775001L, 2),
                    RowKind.CHANGES,
                    "id, address.city",
                    "name = '東京'",
                    ZoneId.of("America/New_York"),
                    Instant.parse("2026-03-01T10:00:00.123456Z"),
                    UpdateStyle.BEFORE_AND_AFTER,
                    "id"),
            "5f0c2e6d8b7a49c1d3e2f104",
            Phase.DELETES,
            List.of(
                    new FileReference(
                            "s3://lake/orders/data/a.parquet",
                            new FileReference.Entry("s3://lake/orders/metadata/m0.avro", 0),
                            null),
                    new FileReference(
                            "s3://lake/orders/data/b.parquet",
                            new FileReference.Entry("s3://lake/orders/metadata/m0.avro", 7),
                            new FileReference.Range(0, 134217728)),
                    new FileReference("s3://lake/orders/data/c.parquet", null, null)));

    private static String fixture() throws IOException {
        try (InputStream text = SplitJsonTest.class.getResourceAsStream("/splits/version-1.json")) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static SplitDocument read(String text) {
        return SplitJson.read(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
    }

    @Test
    void readsAndWritesVersionOne() throws IOException {
        assertThat(read(fixture())).isEqualTo(DOCUMENT);
        assertThat(new ObjectMapper().readTree(SplitJson.write(DOCUMENT)))
                .isEqualTo(new ObjectMapper().readTree(fixture()));
    }

    @Test
    void keysOfVersionOneStayTheSame() {
        DataFile file = DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath("s3://lake/a.parquet")
                .withFileSizeInBytes(100)
                .withRecordCount(1)
                .build();
        FileSlice slice = FileSlice.whole(file, List.of());

        assertThat(new RowSplit(List.of(slice)).key()).isEqualTo("0e98b1ed8ab327e43f54ca89");
        assertThat(new ChangeSplit(Phase.DELETES, List.of(new FileChange(slice, null))).key())
                .isEqualTo("e0affb64d3832965016b3b60");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nifi-iceberg-split | other | not a split from ListIcebergSplits
            "version": 1 | "version": 3 | Upgrade the bundle
            "version": 1 | "version": "1" | version must be a whole number
            "version": 1 | "version": 1, "version": 1 | goes wrong at character
            "uuid" | "id" | table.uuid must be a string
            "orders" | "" | table.name must be the name of a table
            "eu.west" | 3 | table.namespace must be a list of strings
            "read" | "write" | read must be an object
            "9223372036854775001" | "9223372036854775808" | read.to-snapshot-id must be a snapshot id
            "from-snapshot-id" | "from" | read.from-snapshot-id must be a string
            America/New_York | Mars/Olympus | read.zone must be a time zone
            before-and-after | merge | read.updates must be one of [delete-and-insert, update, before-and-after]
            "position": 7 | "position": -1 | manifests[].files[].position must be a whole number
            "length": 134217728 | "size": 1 | manifests[].files[].length must be a whole number
            "manifests": | "manifests": [1], "other": | manifests must be a list of objects
            """)
    void namesWhatIsWrong(String original, String replacement, String reason) throws IOException {
        String text = fixture().replace(original, replacement);

        assertThatThrownBy(() -> read(text))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void refusesForeignContentWithoutQuotingIt() {
        for (String text : List.of(
                "",
                "password=secret",
                "[1]",
                "null",
                "{\"secret\": 1}",
                "[".repeat(5000),
                "[" + "{},".repeat(400_000) + "{}]",
                " ".repeat(SplitJson.MOST_BYTES + 1))) {
            assertThatThrownBy(() -> read(text))
                    .isInstanceOf(IcebergReadException.class)
                    .hasMessageContaining("not a split from ListIcebergSplits")
                    .hasMessageNotContaining("secret");
        }
    }

    @Test
    void writesNothingThatItWouldRefuse() {
        assertThat(SplitJson.read(new ByteArrayInputStream(SplitJson.write(withFiles(40_000, "f"))))
                        .files())
                .hasSize(40_000);
        assertThatThrownBy(() -> SplitJson.write(withFiles(40_001, "f")))
                .hasMessageContaining("Read this commit with GetIceberg");
        assertThatThrownBy(() -> SplitJson.write(withFiles(9_000, "f".repeat(1000))))
                .hasMessageContaining("Read this commit with GetIceberg");
    }

    private static SplitDocument withFiles(int count, String path) {
        List<FileReference> files = IntStream.range(0, count)
                .mapToObj(file -> new FileReference(path, new FileReference.Entry("m" + file, 0), null))
                .toList();
        return new SplitDocument(DOCUMENT.table(), DOCUMENT.tableUuid(), DOCUMENT.spec(), DOCUMENT.key(), null, files);
    }

    @Test
    void damagedTextIsRefusedOrReadAsAValidDocument() {
        byte[] valid = SplitJson.write(DOCUMENT);
        Random random = new Random(7);
        int refused = 0;
        int runs = Integer.getInteger("fuzz.runs", 5000);
        for (int run = 0; run < runs; run++) {
            byte[] text =
                    Arrays.copyOf(valid, random.nextInt(10) == 0 ? 1 + random.nextInt(valid.length) : valid.length);
            for (int damage = random.nextInt(3); damage >= 0; damage--) {
                text[random.nextInt(text.length)] =
                        random.nextBoolean() ? (byte) random.nextInt() : valid[random.nextInt(valid.length)];
            }
            try {
                SplitDocument document = SplitJson.read(new ByteArrayInputStream(text));
                assertThat(SplitJson.read(new ByteArrayInputStream(SplitJson.write(document))))
                        .isEqualTo(document);
            } catch (IcebergReadException refusal) {
                refused++;
            }
        }
        assertThat(refused).isBetween(runs / 2, runs - 1);
    }
}
