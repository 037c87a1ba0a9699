/** Reads ORC data files. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.orc;

import org.jspecify.annotations.NullMarked;
