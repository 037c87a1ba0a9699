/** Which snapshot came from which, and when each was current. */
@NullMarked
package org.apache.nifi.processors.iceberg.plan.history;

import org.jspecify.annotations.NullMarked;
