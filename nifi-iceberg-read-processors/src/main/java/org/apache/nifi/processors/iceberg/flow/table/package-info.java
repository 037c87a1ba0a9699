/** What GetIceberg, ListIcebergSplits and FetchIcebergSplit do in a trigger. */
@NullMarked
package org.apache.nifi.processors.iceberg.flow.table;

import org.jspecify.annotations.NullMarked;
