package org.apache.nifi.processors.iceberg.split;

/** Files whose rows can cancel each other within one step of a table's history. */
public record ChangeSplit() implements Split {
    @Override
    public String key() {
        throw new UnsupportedOperationException();
    }
}
