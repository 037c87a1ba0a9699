/** What EXPLAIN and DESCRIBE give in place of a query's rows. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.explain;

import org.jspecify.annotations.NullMarked;
