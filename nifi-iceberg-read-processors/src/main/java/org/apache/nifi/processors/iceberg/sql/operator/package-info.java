/** Runs a relational plan on batches, on several threads, within a memory limit. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.operator;

import org.jspecify.annotations.NullMarked;
