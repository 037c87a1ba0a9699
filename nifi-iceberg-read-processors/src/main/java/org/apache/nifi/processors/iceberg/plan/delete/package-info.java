/** Finds the delete files that apply to a data file. */
@NullMarked
package org.apache.nifi.processors.iceberg.plan.delete;

import org.jspecify.annotations.NullMarked;
