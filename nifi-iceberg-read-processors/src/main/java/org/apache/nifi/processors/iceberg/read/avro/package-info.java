/** Reads Avro data files. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.avro;

import org.jspecify.annotations.NullMarked;
