/** Which splits to read. Planners keep no state. */
@NullMarked
package org.apache.nifi.processors.iceberg.plan;

import org.jspecify.annotations.NullMarked;
