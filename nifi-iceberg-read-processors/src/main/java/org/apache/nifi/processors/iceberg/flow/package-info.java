/** What the processors do with FlowFiles. Only its packages touch a ProcessSession. */
@NullMarked
package org.apache.nifi.processors.iceberg.flow;

import org.jspecify.annotations.NullMarked;
