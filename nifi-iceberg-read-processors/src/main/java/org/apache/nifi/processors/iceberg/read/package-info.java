/** Reads slices of data files as batches, without their deleted rows, and opens remote files ahead of their turn. */
@NullMarked
package org.apache.nifi.processors.iceberg.read;

import org.jspecify.annotations.NullMarked;
