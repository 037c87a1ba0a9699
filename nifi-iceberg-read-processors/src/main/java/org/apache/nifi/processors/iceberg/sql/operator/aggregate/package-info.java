/** GROUP BY, and the aggregate functions that it shares with windows. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import org.jspecify.annotations.NullMarked;
