/** What all operators share: the threads and the memory of a run, streams of parts, and buffers of rows. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import org.jspecify.annotations.NullMarked;
