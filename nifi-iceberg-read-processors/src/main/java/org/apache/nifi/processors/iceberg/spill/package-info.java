/** Rows and bytes on local disk, for what does not fit the memory budget. */
@NullMarked
package org.apache.nifi.processors.iceberg.spill;

import org.jspecify.annotations.NullMarked;
