/** Arithmetic, and the functions of numbers. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.function.math;

import org.jspecify.annotations.NullMarked;
