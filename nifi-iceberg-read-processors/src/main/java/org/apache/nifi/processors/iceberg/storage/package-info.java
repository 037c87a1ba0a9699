/** Reads files from the local disk, HDFS, S3 and ADLS, and goes on from the same byte after a fault. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage;

import org.jspecify.annotations.NullMarked;
