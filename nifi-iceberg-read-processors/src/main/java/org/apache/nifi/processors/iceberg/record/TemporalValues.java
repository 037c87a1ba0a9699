package org.apache.nifi.processors.iceberg.record;

/** How dates, times and timestamps reach a Record Writer. */
public enum TemporalValues {
    NIFI,
    ISO_TEXT
}
