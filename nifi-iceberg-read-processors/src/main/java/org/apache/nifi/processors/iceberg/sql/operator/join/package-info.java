/** Joins, UNNEST and correlated subqueries. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.operator.join;

import org.jspecify.annotations.NullMarked;
