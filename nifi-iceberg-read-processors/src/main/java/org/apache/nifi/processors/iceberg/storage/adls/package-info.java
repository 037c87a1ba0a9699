/** Azure Data Lake Storage. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage.adls;

import org.jspecify.annotations.NullMarked;
