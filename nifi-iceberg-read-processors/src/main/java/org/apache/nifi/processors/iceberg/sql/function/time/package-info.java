/** The functions of dates and times, and their patterns. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.function.time;

import org.jspecify.annotations.NullMarked;
