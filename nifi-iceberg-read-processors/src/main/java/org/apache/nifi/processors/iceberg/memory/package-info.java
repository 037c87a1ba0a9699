/** The one memory budget of the bundle, and what each run holds of it. */
@NullMarked
package org.apache.nifi.processors.iceberg.memory;

import org.jspecify.annotations.NullMarked;
