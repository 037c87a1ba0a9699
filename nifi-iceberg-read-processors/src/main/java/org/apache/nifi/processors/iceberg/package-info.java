/** The processors: they declare properties, and wire the other packages together. */
@NullMarked
package org.apache.nifi.processors.iceberg;

import org.jspecify.annotations.NullMarked;
