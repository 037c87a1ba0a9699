/** Cuts a stream of rows into FlowFiles, and gives them their attributes. */
@NullMarked
package org.apache.nifi.processors.iceberg.flow.output;

import org.jspecify.annotations.NullMarked;
