/** The operators and functions of SQL, and their evaluation on batches. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.expression;

import org.jspecify.annotations.NullMarked;
