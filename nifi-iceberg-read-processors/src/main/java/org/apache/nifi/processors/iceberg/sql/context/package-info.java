/** What a run of a query is given, and what it gives back. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.context;

import org.jspecify.annotations.NullMarked;
