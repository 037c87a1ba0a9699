/** Turns a location into bytes. Its scheme picks the driver. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage;

import org.jspecify.annotations.NullMarked;
