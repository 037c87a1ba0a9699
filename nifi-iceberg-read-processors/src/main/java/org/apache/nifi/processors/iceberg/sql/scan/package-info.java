/** The leaves of a plan: Iceberg's tables, what prunes them, and answers from their metadata. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.scan;

import org.jspecify.annotations.NullMarked;
