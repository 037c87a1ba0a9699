/** Hands batches to a NiFi Record Writer, as exactly as its types allow. */
@NullMarked
package org.apache.nifi.processors.iceberg.record;

import org.jspecify.annotations.NullMarked;
