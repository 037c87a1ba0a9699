/** What QueryIceberg does in a trigger. */
@NullMarked
package org.apache.nifi.processors.iceberg.flow.query;

import org.jspecify.annotations.NullMarked;
