/** What the output formats share: buffers, and encoding rows on several threads. */
@NullMarked
package org.apache.nifi.processors.iceberg.format.encode;

import org.jspecify.annotations.NullMarked;
