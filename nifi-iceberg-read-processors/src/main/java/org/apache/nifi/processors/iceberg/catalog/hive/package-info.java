/** The Hive Metastore, over its Thrift API. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.hive;

import org.jspecify.annotations.NullMarked;
