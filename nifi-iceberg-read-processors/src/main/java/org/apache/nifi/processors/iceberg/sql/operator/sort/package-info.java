/** ORDER BY, LIMIT and OFFSET. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.operator.sort;

import org.jspecify.annotations.NullMarked;
