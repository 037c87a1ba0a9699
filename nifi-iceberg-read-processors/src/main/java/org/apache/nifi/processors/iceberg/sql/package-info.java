/** SQL over Iceberg tables: Calcite parses, validates and plans, and the operators run on batches. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql;

import org.jspecify.annotations.NullMarked;
