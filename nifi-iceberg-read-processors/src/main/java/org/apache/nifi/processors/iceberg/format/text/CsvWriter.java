package org.apache.nifi.processors.iceberg.format.text;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.format.encode.BlockWriter;
import org.apache.nifi.processors.iceberg.format.encode.BytesEncoder;
import org.apache.nifi.processors.iceberg.format.encode.ColumnEncoding;
import org.apache.nifi.processors.iceberg.format.encode.FieldNames;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.nifi.processors.iceberg.format.encode.ValueEncoder;
import org.apache.nifi.processors.iceberg.resource.Resources;

/** RFC 4180 with a header. NULL is an empty field, and the empty string a pair of quotes. */
public final class CsvWriter extends BlockWriter {
    private static final byte[] NOTHING = {};
    private static final byte[] COMMA = {','};
    private static final String LINE_END = "\r\n";

    private final List<String> names;
    private final BytesEncoder strings;

    public CsvWriter(Types.StructType type, boolean neutraliseFormulas, Resources resources) {
        this(type, neutraliseFormulas ? QuotedText::csvWithoutFormula : QuotedText::csv, resources);
    }

    private CsvWriter(Types.StructType type, BytesEncoder strings, Resources resources) {
        super("text/csv", columns(type.fields().size(), strings), LINE_END, resources);
        this.names = FieldNames.unique(type);
        this.strings = strings;
    }

    private static List<ColumnEncoding> columns(int count, BytesEncoder strings) {
        return IntStream.range(0, count)
                .mapToObj(column ->
                        new ColumnEncoding(column == 0 ? NOTHING : COMMA, vector -> field(vector, strings), count))
                .toList();
    }

    private static ValueEncoder field(Vector vector, BytesEncoder strings) {
        ValueEncoder present =
                switch (vector.type().typeId()) {
                    case STRING -> strings.over((BytesVector) vector);
                    case FIXED, BINARY, GEOMETRY, GEOGRAPHY, VARIANT, STRUCT, LIST, MAP ->
                        ValueText.through(QuotedText::csv, vector);
                    default -> ValueText.encoder(vector);
                };
        return present.orIfNull(vector, NOTHING);
    }

    @Override
    public String fileExtension() {
        return ".csv";
    }

    @Override
    public void writeHeader(OutputStream out) throws IOException {
        OutputBuffer header = new OutputBuffer(256);
        for (int column = 0; column < names.size(); column++) {
            header.put(column == 0 ? NOTHING : COMMA);
            strings.write(names.get(column), header);
        }
        header.putAscii(LINE_END);
        header.writeTo(out);
    }
}
