/** Removes subqueries, orders joins, and pushes conditions and columns into the scans. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.optimise;

import org.jspecify.annotations.NullMarked;
