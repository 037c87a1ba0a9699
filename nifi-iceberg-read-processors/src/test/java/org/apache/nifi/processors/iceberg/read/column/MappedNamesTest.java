package org.apache.nifi.processors.iceberg.read.column;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappedNamesTest {
    private ForeignFiles files;
    private Table table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        files = new ForeignFiles(folder);
        table = files.table(
                Types.IntegerType.get(),
                Types.StructType.of(Types.NestedField.optional(1, "first name", Types.IntegerType.get())));
    }

    @Test
    void namesMatchInAnyCaseAndAsAvroSpellsThem() throws IOException {
        List<FileSlice> slices = files.oneRow(
                "optional group C2 { optional int32 First_x20Name; } optional int32 C1;",
                row -> row.append("C1", 1).addGroup("C2").add("First_x20Name", 2));

        assertThat(ForeignFiles.rows(table, slices)).hasToString("[[1, [2]]]");
    }

    @Test
    void theExactNameWins() throws IOException {
        assertThat(ForeignFiles.rows(
                        table,
                        files.oneRow(
                                "optional int32 C1; optional int32 c1;",
                                row -> row.append("C1", 1).append("c1", 2))))
                .hasToString("[[2, null]]");
    }

    @Test
    void twoInexactNamesAreRefused() throws IOException {
        Reads.assertRefused(
                table,
                files.oneRow(
                        "optional group c2 { optional int32 FIRST_x20NAME; optional int32 First_x20Name; }",
                        row -> row.addGroup("c2")),
                ErrorKind.UNSUPPORTED,
                "ambiguous");
    }

    @Test
    void oldHivesColumnsMatchByPosition() throws IOException {
        List<FileSlice> slices = files.oneRow(
                "optional int32 _col0; optional group _col1 { optional int32 first_x20name; } optional int32 _col2;",
                row -> row.append("_col0", 1)
                        .append("_col2", 3)
                        .addGroup("_col1")
                        .add("first_x20name", 2));

        assertThat(ForeignFiles.rows(table, slices)).hasToString("[[1, [2]]]");
    }
}
