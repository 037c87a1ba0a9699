/** Conditions with SQL's NULL logic: the part that lets Iceberg skip files, and the exact test on batches. */
@NullMarked
package org.apache.nifi.processors.iceberg.filter;

import org.jspecify.annotations.NullMarked;
