/** Plans the splits of a snapshot or of one commit, and finds the files of a stored split again. */
@NullMarked
package org.apache.nifi.processors.iceberg.plan.scan;

import org.jspecify.annotations.NullMarked;
