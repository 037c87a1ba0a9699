package org.apache.nifi.processors.iceberg.format;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** RFC 4180 with a header. NULL is an empty field, and the empty string a pair of quotes. */
final class CsvWriter extends BlockWriter {
    private static final byte[] NOTHING = {};
    private static final long LINE_END = '\r' | '\n' << 8;

    private final List<String> names;
    private final BytesEncoder strings;

    CsvWriter(Types.StructType type, boolean neutraliseFormulas, Workers workers, Cancellation cancellation) {
        super("text/csv", workers, cancellation);
        this.names = FieldNames.unique(type);
        this.strings = neutraliseFormulas ? QuotedText::csvWithoutFormula : QuotedText::csv;
    }

    @Override
    public String fileExtension() {
        return ".csv";
    }

    @Override
    void writeHeader(OutputStream out) throws IOException {
        OutputBuffer header = new OutputBuffer(256);
        line(names.stream().map(this::heading).toArray(ValueEncoder[]::new)).write(0, header);
        header.writeTo(out);
    }

    @Override
    ValueEncoder rowEncoder(Batch batch) {
        return line(batch.columns().stream().map(this::field).toArray(ValueEncoder[]::new));
    }

    private ValueEncoder heading(String name) {
        return (row, out) -> strings.write(name, out);
    }

    private ValueEncoder field(Vector vector) {
        ValueEncoder present =
                switch (vector.type().typeId()) {
                    case STRING -> strings.over((BytesVector) vector);
                    case FIXED, BINARY, GEOMETRY, GEOGRAPHY, VARIANT, STRUCT, LIST, MAP ->
                        ValueText.through(QuotedText::csv, vector);
                    default -> ValueText.encoder(vector);
                };
        return present.orIfNull(vector, NOTHING);
    }

    private static ValueEncoder line(ValueEncoder[] fields) {
        return (row, out) -> {
            for (int field = 0; field < fields.length; field++) {
                if (field > 0) {
                    out.put(',');
                }
                fields[field].write(row, out);
            }
            out.putWord(LINE_END, 2);
        };
    }
}
