/** Turns any split into its rows: for a step of a table's history, the net difference between two sets of files. */
@NullMarked
package org.apache.nifi.processors.iceberg.change;

import org.jspecify.annotations.NullMarked;
