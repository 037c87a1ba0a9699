/** Turns SQL text into an optimised plan whose leaves scan Iceberg tables. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.plan;

import org.jspecify.annotations.NullMarked;
