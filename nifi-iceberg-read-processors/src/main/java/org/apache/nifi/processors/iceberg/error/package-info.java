/** The one exception type of the bundle, and how any failure is put into words. */
@NullMarked
package org.apache.nifi.processors.iceberg.error;

import org.jspecify.annotations.NullMarked;
