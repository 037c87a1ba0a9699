/** Window functions. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.operator.window;

import org.jspecify.annotations.NullMarked;
