/** Encodes batches as JSON Lines, CSV, Avro or Parquet, with no row objects. */
@NullMarked
package org.apache.nifi.processors.iceberg.format;

import org.jspecify.annotations.NullMarked;
