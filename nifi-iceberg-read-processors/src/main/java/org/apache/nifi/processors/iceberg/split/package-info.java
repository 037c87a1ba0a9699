/** The unit of work, and its versioned text form. */
@NullMarked
package org.apache.nifi.processors.iceberg.split;

import org.jspecify.annotations.NullMarked;
