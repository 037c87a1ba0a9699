/** Turns a slice of a data file into batches, with its deletes applied. */
@NullMarked
package org.apache.nifi.processors.iceberg.read;

import org.jspecify.annotations.NullMarked;
