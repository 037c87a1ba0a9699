/** Accounts for the heap that queries hold. */
@NullMarked
package org.apache.nifi.processors.iceberg.memory;

import org.jspecify.annotations.NullMarked;
