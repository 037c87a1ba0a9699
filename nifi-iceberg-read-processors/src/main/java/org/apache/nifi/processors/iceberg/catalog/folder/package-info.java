/** Hadoop catalogs, which are a folder for each table. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.folder;

import org.jspecify.annotations.NullMarked;
