/** Decodes the values of a page, in each of Parquet's encodings. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import org.jspecify.annotations.NullMarked;
