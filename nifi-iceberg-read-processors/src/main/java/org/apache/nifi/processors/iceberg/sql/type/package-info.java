/** The types of SQL, the types of its results, and how both map to Iceberg's. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.type;

import org.jspecify.annotations.NullMarked;
