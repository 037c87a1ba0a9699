/** Resolves a query's names, functions and types, and converts it to a plan. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.analyse;

import org.jspecify.annotations.NullMarked;
