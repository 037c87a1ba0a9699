package org.apache.nifi.processors.iceberg.flow.output;

/**
 * How rows are read and become FlowFiles.
 *
 * @param mostRows for each FlowFile
 */
public record OutputSettings(OutputFormat format, long mostRows, boolean vectorised) {
    /** What decides which rows share a FlowFile. */
    public String portioning() {
        return format.getClass().getSimpleName() + " " + mostRows;
    }

    /** A Record Writer is slower than all that feeds it, and has one thread. Small FlowFiles are not worth the order of the rows. */
    public boolean mayWriteSideBySide() {
        return format instanceof OutputFormat.Records && mostRows >= 100_000;
    }
}
