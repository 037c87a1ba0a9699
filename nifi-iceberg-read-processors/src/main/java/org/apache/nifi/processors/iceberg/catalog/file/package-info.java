/** One table that is named by its metadata file. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.file;

import org.jspecify.annotations.NullMarked;
