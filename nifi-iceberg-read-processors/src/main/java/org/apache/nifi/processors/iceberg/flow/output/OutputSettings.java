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
}
