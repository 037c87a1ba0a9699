/** Evaluates expressions on vectors: kernels, constants, CASE and casts. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.expression;

import org.jspecify.annotations.NullMarked;
