/** Writes JSON Lines and CSV. */
@NullMarked
package org.apache.nifi.processors.iceberg.format.text;

import org.jspecify.annotations.NullMarked;
