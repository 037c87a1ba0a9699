/** Scans one file of any format. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.scan;

import org.jspecify.annotations.NullMarked;
