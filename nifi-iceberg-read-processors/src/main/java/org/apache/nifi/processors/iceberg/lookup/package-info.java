/** A copy of a table that finds rows by their key, and follows the table's commits. */
@NullMarked
package org.apache.nifi.processors.iceberg.lookup;

import org.jspecify.annotations.NullMarked;
