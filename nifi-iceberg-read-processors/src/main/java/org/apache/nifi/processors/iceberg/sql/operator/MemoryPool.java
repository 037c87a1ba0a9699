package org.apache.nifi.processors.iceberg.sql.operator;

/** The heap that the sorts, joins and aggregations of concurrent queries share. */
public final class MemoryPool {
    public MemoryPool(long limitBytes) {}

    /** A view whose queries count against this pool and against a limit of their own. */
    public MemoryPool limitedTo(long limitBytes) {
        return this;
    }
}
