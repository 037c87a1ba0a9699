package org.apache.nifi.processors.iceberg.name;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class TableNamesTest {
    @Test
    void takesTheNamespaceFromEitherProperty() {
        assertThat(TableNames.parse(" a . b ", " t ")).isEqualTo(TableIdentifier.of("a", "b", "t"));
        assertThat(TableNames.parse("", "a.b.t")).isEqualTo(TableIdentifier.of("a", "b", "t"));
        assertThat(TableNames.parse("db", "DB.t")).isEqualTo(TableIdentifier.of("db", "t"));
        assertThat(TableNames.parse("`x.y`", "\"v1.2\"")).isEqualTo(TableIdentifier.of("x.y", "v1.2"));
        assertThat(TableNames.parse("", "t")).isEqualTo(TableIdentifier.of("t"));
    }

    @Test
    void refusesTwoNamespacesAndNoName() {
        assertThatThrownBy(() -> TableNames.parse("prod", "sales.orders")).hasMessageContainingAll("'sales'", "'prod'");
        assertThatThrownBy(() -> TableNames.parse("db", " ")).hasMessage("Table Name is empty");
    }
}
