/** Runs SQL text on tables. Only its packages use Calcite. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql;

import org.jspecify.annotations.NullMarked;
