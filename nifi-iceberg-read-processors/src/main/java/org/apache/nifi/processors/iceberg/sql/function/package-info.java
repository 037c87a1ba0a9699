/** The scalar functions, by name. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.function;

import org.jspecify.annotations.NullMarked;
