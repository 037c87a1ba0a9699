/** Declares a function's names, operands, result and code. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.function.definition;

import org.jspecify.annotations.NullMarked;
