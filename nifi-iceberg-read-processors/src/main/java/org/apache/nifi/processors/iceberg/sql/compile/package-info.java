/** Compiles a plan's expressions for one run. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.compile;

import org.jspecify.annotations.NullMarked;
