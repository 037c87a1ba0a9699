/** Finds the table's columns in a file, and converts the stored values to their types. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.column;

import org.jspecify.annotations.NullMarked;
