/** HDFS. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage.hadoop;

import org.jspecify.annotations.NullMarked;
