/** Reads Parquet files: footers, row groups, pages and levels. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.parquet;

import org.jspecify.annotations.NullMarked;
