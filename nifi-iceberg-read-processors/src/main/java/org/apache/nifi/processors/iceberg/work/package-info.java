/** Pull-based streams, the threads that run them, and their cancellation. */
@NullMarked
package org.apache.nifi.processors.iceberg.work;

import org.jspecify.annotations.NullMarked;
