/** Writes Avro. */
@NullMarked
package org.apache.nifi.processors.iceberg.format.avro;

import org.jspecify.annotations.NullMarked;
