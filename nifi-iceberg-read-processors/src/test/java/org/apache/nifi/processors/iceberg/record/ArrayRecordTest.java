package org.apache.nifi.processors.iceberg.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.junit.jupiter.api.Test;

/** A scripted writer may keep, read and change its records in any way. */
class ArrayRecordTest {
    private final Types.StructType type = Types.StructType.of(
            Types.NestedField.optional(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "day", Types.DateType.get()));
    private final IntFunction<Record> records = new IcebergToRecordConverter(
                    type, new RecordSchemas(TemporalValues.NIFI), WriterFamily.NESTED, () -> false)
            .records(Batches.of(type, List.of(Batches.row(1, 1), Batches.row(2, null))));

    @Test
    void readsByName() {
        Record record = records.apply(0);
        assertThat(record.getAsString("day")).isEqualTo("1970-01-02");
        assertThat(record.getAsString("day", "dd.MM.")).isEqualTo("02.01.");
        assertThat(record.getAsString("id")).isEqualTo("1");
        assertThat(record.getValue("other")).isNull();
        assertThat(records.apply(1).getRawFieldNames()).containsExactly("id", "day");
    }

    @Test
    void aChangeStaysWithItsRecord() {
        Record changed = records.apply(0);
        RecordField id = changed.getSchema().getField(0);
        changed.setValue("id", 9);
        changed.setValue("added", "x");
        changed.remove(changed.getSchema().getField(1));

        assertThat(changed.getValue(id)).isEqualTo(9);
        assertThat(changed.toMap()).isEqualTo(Map.of("id", 9, "added", "x"));
        assertThat(records.apply(1).getValue(id)).isEqualTo(2);
    }
}
