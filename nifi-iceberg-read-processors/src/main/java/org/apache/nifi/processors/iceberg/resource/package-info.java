/** What one run has of the shared threads, memory and disk. */
@NullMarked
package org.apache.nifi.processors.iceberg.resource;

import org.jspecify.annotations.NullMarked;
