/** The AWS Glue Data Catalog. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.glue;

import org.jspecify.annotations.NullMarked;
