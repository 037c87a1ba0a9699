/** Writes Parquet, and copies row groups into it. */
@NullMarked
package org.apache.nifi.processors.iceberg.format.parquet;

import org.jspecify.annotations.NullMarked;
