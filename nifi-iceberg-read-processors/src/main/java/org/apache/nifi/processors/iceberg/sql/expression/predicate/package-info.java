/** Comparisons, LIKE and three-valued logic. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import org.jspecify.annotations.NullMarked;
