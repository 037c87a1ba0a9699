/** Loads position deletes, deletion vectors and equality deletes, and applies them. */
@NullMarked
package org.apache.nifi.processors.iceberg.read.delete;

import org.jspecify.annotations.NullMarked;
