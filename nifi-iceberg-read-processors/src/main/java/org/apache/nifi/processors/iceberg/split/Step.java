package org.apache.nifi.processors.iceberg.split;

import org.jspecify.annotations.Nullable;

/**
 * One move of a reader, from the rows of one snapshot to the rows of another. Mostly {@code from} is the parent of
 * {@code to}; it may have expired then. When a rollback is undone, {@code to} is the parent of {@code from}.
 *
 * @param fromSnapshotId null for the empty table, so that the step is all the rows of {@code to}
 * @param toSnapshotId null for the empty table
 * @param schemaId the schema in which the rows are read
 */
public record Step(@Nullable Long fromSnapshotId, @Nullable Long toSnapshotId, int schemaId) {}
