/** The functions that run in Calcite's generated code. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.function.calcite;

import org.jspecify.annotations.NullMarked;
