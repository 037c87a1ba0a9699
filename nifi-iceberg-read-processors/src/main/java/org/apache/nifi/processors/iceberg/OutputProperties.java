package org.apache.nifi.processors.iceberg;

import java.util.List;
import java.util.function.Function;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processors.iceberg.flow.output.OutputFormat;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.property.AllowableValues;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.record.TemporalValues;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** The properties of a processor that emits rows. */
final class OutputProperties {
    /** Each thread holds a row group's pages and some batches, and a default must not exhaust a small budget. */
    private static final long BUDGET_PER_THREAD = 40L << 20;

    private static final AllowableValues<Function<PropertyContext, OutputFormat>> FORMATS = new AllowableValues<
                    Function<PropertyContext, OutputFormat>>()
            .add(
                    "record-writer",
                    "Record Writer",
                    OutputProperties::records,
                    "Whatever the Record Writer writes. The other formats are several times faster, and exact.")
            .add(
                    "json-lines",
                    "JSON Lines",
                    context -> new OutputFormat.JsonLines(),
                    "One JSON object for each row, with every value exact.")
            .add(
                    "csv",
                    "CSV",
                    OutputProperties::csv,
                    "RFC 4180 with a header. NULL is an empty field, and the empty string is quoted.")
            .add("avro", "Avro", context -> new OutputFormat.Avro(), "An Avro container file with its schema.")
            .add(
                    "parquet",
                    "Parquet",
                    context -> new OutputFormat.Parquet(),
                    "A Parquet file. Row groups are copied without decoding where that is exact.");

    static final AllowableValues<TemporalValues> TEMPORALS = new AllowableValues<TemporalValues>()
            .add(
                    "iso-text",
                    "ISO-8601 Text",
                    TemporalValues.ISO_TEXT,
                    "Strings at full precision, exact in every writer and zone.")
            .add(
                    "nifi",
                    "NiFi Types",
                    TemporalValues.NIFI,
                    "NiFi's date, time and timestamp types. Most writers cut them to milliseconds. They follow the JVM's zone, and a value that it would move to another second fails.");

    private static final PropertyDescriptor OUTPUT_FORMAT = FORMATS.property("output-format", "Output Format")
            .description("How rows are written.")
            .build();

    private static final PropertyDescriptor RECORD_WRITER = new PropertyDescriptor.Builder()
            .name("record-writer")
            .displayName("Record Writer")
            .description("The service that writes the rows.")
            .identifiesControllerService(RecordSetWriterFactory.class)
            .required(true)
            .dependsOn(OUTPUT_FORMAT, "record-writer")
            .build();

    private static final PropertyDescriptor TEMPORAL_VALUES = TEMPORALS
            .property("temporal-values", "Temporal Values")
            .description("How dates, times and timestamps are given to the Record Writer.")
            .dependsOn(OUTPUT_FORMAT, "record-writer")
            .build();

    private static final PropertyDescriptor NEUTRALISE_FORMULAS = new PropertyDescriptor.Builder()
            .name("csv-neutralise-formulas")
            .displayName("Neutralise Formulas")
            .description(
                    "Whether to put an apostrophe before text that a spreadsheet would run as a formula. Choose true if people open the files, and false if programs load them, since the apostrophe changes the data.")
            .required(true)
            .allowableValues("true", "false")
            .dependsOn(OUTPUT_FORMAT, "csv")
            .build();

    private static final PropertyDescriptor MAX_ROWS = PropertyValues.property(
                    "max-rows-per-flowfile", "Max Rows per FlowFile", PropertyValues::count)
            .description(
                    "A result with more rows is cut into several FlowFiles, which carry fragment attributes. 0 means no limit.")
            .required(true)
            .defaultValue("1000000")
            .build();

    private static final PropertyDescriptor READ_THREADS = PropertyValues.property(
                    "read-threads", "Read Threads", PropertyValues::count)
            .description(
                    "The most threads that read and encode for each task, out of those that all Iceberg processors share. The default is the number of cores, but at most one for each 40 MB of the memory budget.")
            .build();

    private static final PropertyDescriptor VECTORISED = PropertyValues.flag(
                    "vectorised-reader", "Vectorised Reader", true)
            .description(
                    "Whether to decode Parquet straight into columns. If false, every file is read row by row with Iceberg's own readers, which is slower and gives the same rows.")
            .build();

    static final List<PropertyDescriptor> ALL = List.of(
            OUTPUT_FORMAT, RECORD_WRITER, TEMPORAL_VALUES, NEUTRALISE_FORMULAS, MAX_ROWS, READ_THREADS, VECTORISED);

    private OutputProperties() {}

    static OutputSettings of(PropertyContext context) {
        int mostRows = PropertyValues.count(PropertyValues.text(context, MAX_ROWS));
        // A Record Writer counts its records in an int.
        return new OutputSettings(
                FORMATS.of(context, OUTPUT_FORMAT).apply(context),
                mostRows == 0 ? Integer.MAX_VALUE : mostRows,
                context.getProperty(VECTORISED).asBoolean());
    }

    static int threads(PropertyContext context) {
        String text = PropertyValues.text(context, READ_THREADS);
        int threads = text.isEmpty() ? 0 : PropertyValues.count(text);

        return threads > 0 ? threads : defaultThreads();
    }

    static int defaultThreads() {
        return Math.clamp(
                MemoryBudget.shared().limit() / BUDGET_PER_THREAD,
                1,
                Runtime.getRuntime().availableProcessors());
    }

    private static OutputFormat records(PropertyContext context) {
        return new OutputFormat.Records(
                context.getProperty(RECORD_WRITER).asControllerService(RecordSetWriterFactory.class),
                TEMPORALS.of(context, TEMPORAL_VALUES));
    }

    private static OutputFormat csv(PropertyContext context) {
        return new OutputFormat.Csv(context.getProperty(NEUTRALISE_FORMULAS).asBoolean());
    }
}
