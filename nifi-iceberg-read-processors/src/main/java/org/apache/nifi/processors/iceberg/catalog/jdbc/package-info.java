/** Catalogs in a database. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.jdbc;

import org.jspecify.annotations.NullMarked;
